package tabulate

import (
	"fmt"
	"math"
	"regexp"
	"strings"
)

// Widths are in em, and are estimates: they choose where text wraps, and TeX then makes the table fit exactly.
const (
	tableWidth    = 42  // a table this wide is shrunk to about 9 points in the class article
	narrowestWrap = 8   // no column wraps to less
	columnGap     = 0.8 // twice \tabcolsep
	linesPerPage  = 36  // a tabular cannot break across pages, so a longer table becomes several
)

const openBox = `\par\noindent\begingroup\setlength{\tabcolsep}{0.4em}\sbox0{%`

// closeBox shrinks a box that is wider than the line: by graphicx if that is loaded, and else by pdfTeX's own means.
const closeBox = `}\ifdim\wd0>\linewidth % shrink to fit
  \ifdefined\resizebox \sbox0{\resizebox{\linewidth}{!}{\box0}}%
  \else\ifnum0\ifdefined\pdfoutput\the\pdfoutput\fi>0
    \edef\scale{\csname strip@pt\endcsname\dimexpr1pt*\linewidth/\wd0\relax}%
    \sbox0{\raisebox{0pt}[\scale\ht0][\scale\dp0]{\hbox to\linewidth{%
      \pdfsave\pdfsetmatrix{\scale\space0 0 \scale}\rlap{\copy0}\pdfrestore\hss}}}%
\fi\fi\fi\box0\endgroup\par\medskip`

// latex writes tabulars that need no package, and are no wider than the text.
func (t Table) latex() (lines []string) {
	if heading := t.heading(); heading != "" {
		lines = append(lines, "% "+heading)
	}
	alignment := ""
	for _, column := range t.Columns {
		if column.Numeric {
			alignment += "r"
		} else {
			alignment += "l"
		}
	}
	wrap := t.wrapWidth()
	rows := t.aligned(func(cell string, column Column) string {
		if column.Numeric {
			return latexNumbers(cell)
		}
		return glyphsOf(cell).wrapped(wrap)
	})
	line := func(row []string) string { return strings.Join(row, " & ") + ` \\` }
	for _, page := range t.pages(wrap) {
		lines = append(lines, openBox, `\begin{tabular}{`+alignment+"}", `\hline`, line(rows[0]), `\hline`)
		for _, row := range rows[1:][page.from:page.to] {
			lines = append(lines, line(row))
		}
		lines = append(lines, `\hline`, `\end{tabular}%`, closeBox)
	}
	for _, note := range t.Notes {
		lines = append(lines, "% "+OneLine(note))
	}
	return lines
}

// wrapWidth is the greatest width of a cell of text at which the table is within tableWidth.
func (t Table) wrapWidth() float64 {
	texts, numbers := make([]float64, len(t.Columns)), make([]float64, len(t.Columns))
	for j, column := range t.Columns {
		texts[j] = glyphsOf(column.Name).width()
		widest := texts
		if column.Numeric {
			widest = numbers
		}
		for _, row := range t.Rows {
			widest[j] = max(widest[j], glyphsOf(row[j]).width())
		}
	}
	for wrap := float64(tableWidth); wrap > narrowestWrap; wrap-- {
		total := 0.0
		for j := range texts {
			total += max(min(texts[j], wrap), numbers[j]) + columnGap
		}
		if total <= tableWidth {
			return wrap
		}
	}
	return narrowestWrap
}

type rowRange struct{ from, to int }

// pages cuts the rows into pieces that each fit on a page.
func (t Table) pages(wrap float64) []rowRange {
	const raggedness = 1.25 // wrapped lines are not full
	pages, used := []rowRange{{}}, 0.0
	for i, row := range t.Rows {
		height := 1.0
		for _, cell := range row {
			if width := glyphsOf(cell).width(); width > wrap {
				height = max(height, math.Ceil(raggedness*width/wrap))
			}
		}
		used += height
		if used > linesPerPage && i > 0 {
			pages, used = append(pages, rowRange{from: i}), height
		}
		pages[len(pages)-1].to = i + 1
	}
	return pages
}

var number = regexp.MustCompile(`(-?[0-9]+(?:\.[0-9]+)?)(?:e\+?(-?)0*([0-9]+))?`)

// latexNumbers sets the numbers in a cell as mathematics, with powers of ten.
func latexNumbers(cell string) string {
	var out strings.Builder
	numbers := number.FindAllStringSubmatch(cell, -1)
	for i, words := range number.Split(cell, -1) {
		out.WriteString(glyphsOf(words).String())
		if i == len(numbers) {
			break
		}
		if mantissa, sign, power := numbers[i][1], numbers[i][2], numbers[i][3]; power == "" {
			fmt.Fprintf(&out, "$%s$", mantissa)
		} else {
			fmt.Fprintf(&out, `$%s\times10^{%s%s}$`, mantissa, sign, power)
		}
	}
	return out.String()
}
