package starter

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"richex/internal/data/table"
)

// A use is what a plan does with a column. Those that leave it out say why.
type use string

const (
	asNumbers    use = "numbers"
	asCategories use = "categories"
	faulty       use = "faulty" // numbers with a few words among them, which only the user can settle

	identifier  use = "identifiers"
	freeText    use = "free text or codes"
	dates       use = "dates"
	mostlyEmpty use = "too incomplete"
	otherType   use = "neither numbers nor words"
	onRequest   use = "as asked"
)

const (
	mostCategories = 10_000 // in a column that is taken for categories unasked
	fewCategories  = 20     // so few that they count as such in a short file, or among numbers
	mostClasses    = 30     // in a column of words that is guessed to be the target
)

var (
	targetName   = regexp.MustCompile(`(?i)^(target|label|class|outcome|response|diagnosis|survived|churn)$`)
	calendarName = regexp.MustCompile(`(?i)^(day|month|year|date|time|timestamp)$`)
	dateWord     = regexp.MustCompile(`^(\d{1,4}[-/.]\w{1,3}[-/.]\d{2,4}|\d{1,2}:\d\d)`)
)

// use decides a column by its name and its cells.
func (p *profile) use() use {
	distinct := p.distinctNumbers + p.distinctWords
	repeats := distinct < p.filled() && distinct <= max(fewCategories, min(p.filled()/2, mostCategories))
	commentedOut := p.Place == 0 && p.words == p.withHash && p.numbers > 0 && !p.unique // such as #1.5 among numbers
	fewLevels := p.words > 1 && p.whole && distinct <= fewCategories                    // such as 0, 1, 2 and 3+
	seldomRepeats := 2*p.distinctNumbers > min(p.numbers, mostCategories)
	codes := p.whole && seldomRepeats && 2*p.withDigits > p.words // such as 40211 and KX 7730
	switch {
	case p.Opaque != "":
		return otherType
	case p.isIdentifier():
		return identifier
	case p.Categorical && (repeats || distinct+1 < len(p.gaps)): // a missing value is a category too
		return asCategories
	case p.Categorical:
		return freeText
	case 2*p.filled() < p.rows:
		return mostlyEmpty
	case p.words == p.booleans || commentedOut:
		return asNumbers
	case dateWord.MatchString(p.firstWord):
		return dates
	case repeats && (p.words > p.numbers || fewLevels):
		return asCategories
	case 2*p.words > p.numbers || codes:
		return freeText
	}
	return faulty
}

func (p *profile) fault(key string) error {
	return fmt.Errorf("%s: %v holds %s, which is %w; unless you correct that, give --ignore %s, "+
		"or --categorical %[5]s if its values are categories",
		p.firstPlace, p.Column, table.Quote(p.firstWord), table.Fault(p.firstWord), text(key))
}

// guessTarget takes a column that is named as a target, else the last that holds data, or else the first,
// as R's data sets have it. It passes over those that cannot be one, and over dates unless nothing else is left.
func guessTarget(columns []profile, uses []use) (target int, found bool) {
	var order []int
	for i, p := range slices.Backward(columns) {
		if targetName.MatchString(p.Name) {
			order = append(order, i)
		}
	}
	last := len(columns) - 1
	for last > 0 && !columns[last].holdsData(uses[last]) {
		last--
	}
	order = append(order, last)
	for i := range columns {
		order = append(order, i)
	}
	order = slices.DeleteFunc(order, func(i int) bool { return !columns[i].canBeTarget(uses[i]) })
	if len(order) == 0 {
		return 0, false
	}
	i := slices.IndexFunc(order, func(i int) bool { return !calendarName.MatchString(columns[i].Name) })
	return order[max(i, 0)], true
}

// holdsData is false for a column that the table could as well be without.
func (p *profile) holdsData(u use) bool {
	return !p.RowNames && u != onRequest && u != mostlyEmpty && (p.varies() || u == otherType)
}

func (p *profile) canBeTarget(u use) bool {
	numbered := p.Verbatim && p.withDigits == p.words // such as the strings 0 to 99
	few := p.distinctWords <= mostClasses || p.Categorical || numbered
	classes := u == asCategories && few || u == freeText && p.distinctWords == 2
	return p.varies() && !p.RowNames && (u == asNumbers || u == faulty || classes)
}

// spareRows leaves out the columns of numbers with the most gaps, until at least half of the rows are complete.
func spareRows(columns []profile, uses []use, target int) {
	var gappy []int
	for i, p := range columns {
		if uses[i] == asNumbers && i != target && len(p.gaps) > 0 {
			gappy = append(gappy, i)
		}
	}
	slices.SortStableFunc(gappy, func(i, j int) int { return len(columns[i].gaps) - len(columns[j].gaps) })
	lost := make([]bool, columns[target].rows)
	for _, row := range columns[target].gaps {
		lost[row] = true
	}
	spare := (len(lost) - len(columns[target].gaps)) / 2
	for _, i := range gappy {
		newly := slices.DeleteFunc(slices.Clone(columns[i].gaps), func(row int) bool { return lost[row] })
		if len(newly) > spare {
			uses[i] = mostlyEmpty
			continue
		}
		spare -= len(newly)
		for _, row := range newly {
			lost[row] = true
		}
	}
}

// keys are how a config refers to each column: by name, if that is its alone.
func keys(columns []table.Column) []string {
	named := map[string]int{}
	for _, c := range columns {
		named[c.Name]++
	}
	keys := make([]string, len(columns))
	for i, c := range columns {
		switch number := strconv.Itoa(c.Place + 1); {
		case c.Name != "" && named[c.Name] == 1:
			keys[i] = c.Name
		case named[number] == 0:
			keys[i] = number
		default:
			keys[i] = c.Label()
		}
	}
	return keys
}
