package chart

// This file has the links within a page, and from a report back to the page of several experiments.

import (
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
)

// A Link leads to a file, by its path from the page with forward slashes, or to the id Fragment in it.
// With neither it is only text.
type Link struct{ Text, Path, Fragment string }

// Href is the link as a relative URL.
func (l Link) Href() string { return (&url.URL{Path: l.Path, Fragment: l.Fragment}).String() }

// A contentsEntry leads to a section, and to the minor ones under it.
type contentsEntry struct {
	Link
	Parts []Link
}

// contents gives each section with a heading its ID, and lists them. No figure's name starts with _.
func contents(sections []shownSection) (entries []contentsEntry) {
	for i := range sections {
		s := &sections[i]
		s.ID = fmt.Sprint("_section-", i+1)
		link := Link{Text: s.Heading, Fragment: s.ID}
		switch {
		case s.Heading == "":
		case !s.Minor:
			entries = append(entries, contentsEntry{Link: link})
		case len(entries) == 0:
			entries = []contentsEntry{{Parts: []Link{link}}}
		default:
			last := &entries[len(entries)-1]
			last.Parts = append(last.Parts, link)
		}
	}
	return entries
}

// alerts gives each row that is Bad or Doubtful an ID, and lists them by their first cells.
func alerts(sections []shownSection) (links []Link) {
	for _, s := range sections {
		for i := range s.Tables {
			table := &s.Tables[i]
			table.IDs = make([]string, len(table.Rows))
			for row, tone := range table.Tones {
				if tone != Bad && tone != Doubtful {
					continue
				}
				table.IDs[row] = fmt.Sprint("_claim-", len(links)+1)
				link := Link{Text: table.Rows[row][0], Fragment: table.IDs[row]}
				if s.Minor {
					link.Text = s.Heading + ": " + link.Text
				}
				links = append(links, link)
			}
		}
	}
	return links
}

// IndexName is the name of the page of several experiments.
const IndexName = "index.html"

// indexLink matches the end of a page's title, and the link to an index if one follows it.
var indexLink = regexp.MustCompile(`</h1>(?:\n<p class="links" id="_index"><a href="([^"]*)">.*</p>)?`)

// WithIndex is a page with a link to an index under its title, in place of any that it had.
func WithIndex(page []byte, path string) []byte {
	at := indexLink.FindIndex(page)
	if at == nil {
		return page
	}
	link := fmt.Sprintf("</h1>\n"+`<p class="links" id="_index"><a href="%s">All experiments</a></p>`,
		html.EscapeString(Link{Path: path}.Href()))
	return slices.Concat(page[:at[0]], []byte(link), page[at[1]:])
}

// IndexOf is the path that WithIndex gave a page, or "".
func IndexOf(page []byte) string {
	found := indexLink.FindSubmatch(page)
	if found == nil {
		return ""
	}
	path, _ := url.PathUnescape(html.UnescapeString(string(found[1])))
	return path
}
