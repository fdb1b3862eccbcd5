package scene

import (
	"bytes"
	"slices"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/sfnt"
)

// PDF writes the scene as one page, with its labels as text in embedded fonts.
func (s *Scene) PDF() ([]byte, error) {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: float64(s.Width), Ht: float64(s.Height)}})
	// The same figure gives the same bytes.
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.AddPage()
	doc.SetLineCapStyle("round")
	doc.SetLineJoinStyle("round")
	for _, shape := range s.shapes {
		r, g, b := int(shape.colour.R), int(shape.colour.G), int(shape.colour.B)
		doc.SetAlpha(float64(shape.colour.A)/255, "Normal")
		if shape.label != nil {
			doc.SetTextColor(r, g, b)
			doc.SetFillColor(r, g, b)
			s.writePDFText(doc, shape.label, shape.points[0])
			continue
		}
		operator := "F"
		doc.SetFillColor(r, g, b)
		if shape.width > 0 {
			dashes := make([]float64, len(shape.dashes))
			for i, dash := range shape.dashes {
				dashes[i] = float64(dash)
			}
			doc.SetDashPattern(dashes, 0)
			doc.SetDrawColor(r, g, b)
			doc.SetLineWidth(float64(shape.width))
			operator = "D"
		}
		doc.MoveTo(shape.points[0].x, shape.points[0].y)
		for _, p := range shape.points[1:] {
			doc.LineTo(p.x, p.y)
		}
		doc.DrawPath(operator)
	}
	var out bytes.Buffer
	err := doc.Output(&out)
	return out.Bytes(), err
}

func (s *Scene) writePDFText(doc *fpdf.Fpdf, label *label, at point) {
	if label.vertical {
		doc.TransformBegin()
		defer doc.TransformEnd()
		doc.TransformRotate(90, at.x, at.y)
	}
	pieces, width := s.fonts.set(label.spans, label.size)
	for _, piece := range pieces {
		start := at.x + label.align*width
		if piece.face == mathFace { // fpdf embeds neither its kind of font nor characters past U+FFFF
			fillPDFOutline(doc, s.fonts.outline(piece, func(along, up float64) point { return point{start + along, at.y - up} }))
			continue
		}
		style := []string{uprightFace: "", italicFace: "I"}[piece.face]
		if doc.GetFontDesc(pdfFont, style).Ascent == 0 {
			// fpdf writes into the font's bytes when it takes a subset.
			doc.AddUTF8FontFromBytes(pdfFont, style, slices.Clone(typefaces[piece.face]))
		}
		doc.SetFont(pdfFont, style, piece.size)
		doc.Text(start+piece.along, at.y-piece.up, piece.text)
	}
}

// fillPDFOutline takes glyphs of the mathematical typeface, whose curves are all cubic.
func fillPDFOutline(doc *fpdf.Fpdf, curves []curve) {
	for _, c := range curves {
		switch p := c.points; c.op {
		case sfnt.SegmentOpMoveTo:
			doc.MoveTo(p[0].x, p[0].y)
		case sfnt.SegmentOpLineTo:
			doc.LineTo(p[0].x, p[0].y)
		default:
			doc.CurveBezierCubicTo(p[0].x, p[0].y, p[1].x, p[1].y, p[2].x, p[2].y)
		}
	}
	doc.DrawPath("F")
}

const pdfFont = "liberationserif"
