package chart

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"richex/internal/config"
	"richex/internal/system/parallel"
)

// Formats lists the formats of figures.
var Formats = []string{"png", "svg", "pdf"}

// Encode draws the figure in one of the Formats.
func (f Figure) Encode(format string) ([]byte, error) { return f.draw().encode(format) }

func (d *drawing) encode(format string) ([]byte, error) {
	switch format {
	case "png":
		if err := d.checkPixels(); err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
		return d.scene.PNG(d.size().DPI), nil
	case "svg":
		return d.scene.SVG(), nil
	case "pdf":
		return d.scene.PDF()
	}
	return nil, unknownFormat(format)
}

func unknownFormat(format string) error {
	return fmt.Errorf("unknown figure format %q: use %s", format, strings.Join(Formats, ", "))
}

// A File is a figure in one format, or a page.
type File struct {
	Name string
	Data []byte
}

// Files draws every figure in each of the formats.
func Files(figures []Figure, formats []string, pool *parallel.Pool) ([]File, error) {
	return encodeAll(figures, formats, pool, func(int, *drawing) {})
}

// encodeAll lays out each figure once, encodes it in every format, and passes the layout to visit.
func encodeAll(figures []Figure, formats []string, pool *parallel.Pool, visit func(int, *drawing)) ([]File, error) {
	files, errs := make([][]File, len(figures)), make([]error, len(figures))
	pool.Do(len(figures), func(i int) {
		d := figures[i].draw()
		wanted := formats
		if len(d.Formats) > 0 {
			wanted = d.Formats
		}
		for _, format := range wanted {
			data, err := d.encode(format)
			errs[i] = errors.Join(errs[i], err)
			if err == nil {
				files[i] = append(files[i], File{Name: d.Name + "." + format, Data: data})
			}
		}
		visit(i, d)
	})
	return slices.Concat(files...), errors.Join(errs...)
}

const minDPI, maxDPI = 50, 1200

// Validate refuses formats and resolutions in which no figure can be drawn.
func Validate(formats []string, size Size) error {
	for _, format := range formats {
		if !slices.Contains(Formats, format) {
			return unknownFormat(format)
		}
	}
	if dpi := size.DPI; dpi != 0 && (dpi < minDPI || dpi > maxDPI) {
		return fmt.Errorf("%d dpi: use %d to %d", dpi, minDPI, maxDPI)
	}
	return nil
}

// checkPixels applies the limit that a config is held to before its work. The legend, which was not known then,
// is refused only if it would take several times the memory that the limit allows.
func (d *drawing) checkPixels() error {
	const mostWithLegend = 4 * config.MaxPixels
	size := d.size()
	if err := size.CheckPixels(); err != nil {
		return err
	}
	size.Height = float64(d.scene.Height / vg.Inch)
	if size.Width*size.Height*float64(size.DPI*size.DPI) > mostWithLegend {
		return size.CheckPixels()
	}
	return nil
}
