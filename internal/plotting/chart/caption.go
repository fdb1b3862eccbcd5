package chart

import (
	"fmt"
	"slices"
	"strings"

	"richex/internal/system/lists"
)

// caption is the figure's, and if it is Explained a sentence for each kind of thing that the panels show.
// It follows the painting, which alone knows what lies outside the axes and which guides found room.
func (d *drawing) caption() string {
	if !d.Explained {
		return d.Caption
	}
	var sentences []string
	var guided bool
	var floor float64
	for _, p := range d.panels {
		for _, s := range p.Series {
			if s.Remark != "" && p.shows(s) {
				sentences = lists.AppendNew(sentences, s.Remark)
			}
		}
		guided = guided || len(p.placedGuides) > 0
		if slices.ContainsFunc(p.Series, p.showsAtFloor) {
			floor = max(floor, p.Floor)
		}
	}
	if guided {
		sentences = append(sentences, "Dashed lines show slopes; their height means nothing.")
	}
	if floor > 0 {
		sentences = append(sentences, fmt.Sprintf("Values below %.1e are not known, and are drawn at that floor.", floor))
	}
	return strings.TrimSpace(d.Caption + " " + strings.Join(sentences, " "))
}

func (d *panel) showsAtFloor(s Series) bool {
	for i, y := range s.Y {
		if y == d.Floor && d.frame.Contains(d.spot(s, i)) {
			return true
		}
	}
	return false
}
