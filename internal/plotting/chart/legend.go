package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"richex/internal/system/lists"
)

// A legend explains what the panels show, and names in its notes what they cannot.
type legend struct {
	keys  []key
	notes []string
}

// A key stands for a series, or else for a mark.
type key struct {
	label  string
	signs  []string // of its footnotes
	series *Series
	mark   Mark
}

// newLegend also gives each series its class.
func newLegend(panels []*panel, notes []string) (l legend) {
	var footnotes, absent []string
	var marks []Mark
	for _, p := range panels {
		for i := range p.Series {
			s := &p.Series[i]
			if s.Label == "" {
				continue
			}
			if !p.shows(*s) {
				absent = lists.AppendNew(absent, s.Label+" ("+cmp.Or(s.Absence, p.whereabouts(*s))+")")
				continue
			}
			place := l.enter(s)
			s.class = fmt.Sprint("s", place)
			if s.Note != "" {
				footnotes = lists.AppendNew(footnotes, s.Note)
				l.keys[place].signs = lists.AppendNew(l.keys[place].signs, footnoteSign(slices.Index(footnotes, s.Note)))
			}
			for j, mark := range s.Marks {
				if markers[mark].meaning != "" && p.frame.Contains(p.spot(*s, j)) {
					marks = lists.AppendNew(marks, mark)
				}
			}
		}
	}
	for _, mark := range slices.Sorted(slices.Values(marks)) {
		l.keys = append(l.keys, key{label: markers[mark].meaning, mark: mark})
	}
	for i, note := range footnotes {
		l.notes = append(l.notes, footnoteSign(i)+" "+note)
	}
	if len(absent) > 0 {
		l.notes = append(l.notes, "Not shown: "+strings.Join(absent, "; ")+".")
	}
	l.notes = append(l.notes, notes...)
	return l
}

// enter returns the place of the key that has the series' label and look. It adds one if need be.
func (l *legend) enter(s *Series) int {
	for i, k := range l.keys {
		if k.label == s.Label && k.series.Colour == s.Colour && k.series.Dash == s.Dash {
			return i
		}
	}
	l.keys = append(l.keys, key{label: s.Label, series: s})
	return len(l.keys) - 1
}

func footnoteSign(i int) string {
	signs := []string{"†", "‡", "§", "¶"}
	return strings.Repeat(signs[i%len(signs)], 1+i/len(signs))
}

// whereabouts says where a series lies that the frame does not show.
func (d *panel) whereabouts(s Series) string {
	low, high := d.Y.Span(s.Y)
	switch {
	case low > high:
		return "no value on these axes"
	case high <= d.Y.position(d.Floor):
		return "at the " + floorLabel
	case high < d.y.low:
		return "below the axes"
	case low > d.y.high:
		return "above the axes"
	}
	return "outside the axes"
}

// An entry is a key with its label set.
type entry struct {
	key
	*sheet
	text paragraph
}

func (d *sheet) entry(k key, width vg.Length) entry {
	e := entry{key: k, sheet: d}
	e.text = wrap(d.style(0.9, Black, draw.XLeft), k.label+" "+strings.Join(k.signs, ""), width-e.indent(), 3)
	return e
}

func (d *sheet) note(content string, width vg.Length) paragraph {
	return wrap(d.style(0.85, darkGrey, draw.XLeft), content, width, 6)
}

func (e entry) indent() vg.Length { return 2.3 * e.fontSize }
func (e entry) width() vg.Length  { return e.indent() + e.text.width() }

// paint draws a sample and the label, from their top left corner.
func (e entry) paint(corner vg.Point) {
	e.scene.Class = "key"
	e.text.paint(corner.Add(vg.Point{X: e.indent()}))
	c := e.canvas(vg.Rectangle{
		Min: corner.Add(vg.Point{X: 1, Y: -e.fontSize}),
		Max: corner.Add(vg.Point{X: e.indent() - 0.5*e.fontSize, Y: -0.2 * e.fontSize}),
	})
	s := e.series
	if s == nil {
		markers[e.mark].paint(c, c.Center(), darkGrey)
		return
	}
	if s.Low != nil && !s.NoLine {
		c.FillPolygon(s.bandColour(), corners(c.Rectangle))
	}
	if !s.NoLine {
		c.StrokeLine2(e.lineStyle(*s), c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
	}
	if slices.Contains(s.Marks, Target) {
		small := markers[Target]
		small.radius, small.inner, small.edge = 0.7*small.radius, 0.7*small.inner, 0.7*small.edge
		small.paint(c, c.Center(), s.colour())
	} else if s.Dots || s.NoLine {
		markers[Unmarked].paint(c, c.Center(), s.colour())
	}
}

// A strip is a legend in columns, with its notes below. It covers no data.
type strip struct {
	*sheet
	room    vg.Length
	columns [][]entry
	notes   []paragraph
}

// arrange sets the keys in the fewest rows that fit.
func (l legend) arrange(d *sheet, room vg.Length) strip {
	s := strip{sheet: d, room: room}
	var entries []entry
	for _, k := range l.keys {
		entries = append(entries, d.entry(k, room))
	}
	for rows := 1; rows <= len(entries); rows++ {
		s.columns = slices.Collect(slices.Chunk(entries, rows))
		if s.width() <= room {
			break
		}
	}
	for _, note := range l.notes {
		p := d.note(note, room)
		p.style.XAlign = draw.XCenter
		s.notes = append(s.notes, p)
	}
	return s
}

// measure gives the size of a column, with the gaps to its right and above it.
func (s strip) measure(column []entry) (size vg.Point) {
	for _, e := range column {
		size = vg.Point{X: max(size.X, e.width()), Y: size.Y + e.text.height()}
	}
	return size.Add(s.gaps())
}

func (s strip) gaps() vg.Point { return vg.Point{X: s.fontSize, Y: 0.3 * s.fontSize} }

func (s strip) width() (sum vg.Length) {
	for _, column := range s.columns {
		sum += s.measure(column).X
	}
	return sum - s.gaps().X
}

func (s strip) height() (tallest vg.Length) {
	for _, column := range s.columns {
		tallest = max(tallest, s.measure(column).Y)
	}
	return tallest + heightOf(s.notes)
}

// paint centres the strip in its room, which starts at a top left corner.
func (s strip) paint(corner vg.Point) {
	left := corner.X + (s.room-s.width())/2
	for _, column := range s.columns {
		top := corner.Y - s.gaps().Y
		for _, e := range column {
			e.paint(vg.Point{X: left, Y: top})
			top -= e.text.height()
		}
		left += s.measure(column).X
	}
	s.scene.Class = "note"
	stack(s.notes, vg.Point{X: corner.X + s.room/2, Y: corner.Y - s.height() + heightOf(s.notes)})
}
