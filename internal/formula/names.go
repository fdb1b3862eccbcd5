package formula

import (
	"maps"
	"slices"

	"richex/internal/system/typo"
)

// Names says what a formula may read without assigning it.
type Names struct {
	Fixed   []string // it cannot assign these
	Offered []string // if it assigns one of these, that name is its own, and starts at 0
	Defined []string // it may assign these too, and they start from their values
	// Reserved names have a meaning elsewhere, and can be neither read nor assigned.
	Reserved []string
	// Absent says why a name or a function that users may expect is not there.
	Absent map[string]string
}

// walk visits every expression that the script reads. The name that a line assigns is not among them,
// unless the line assigns only a part of it.
func (s *Script) walk(visit func(*expression)) {
	for _, st := range s.statements {
		st.value.walk(visit)
		if st.target != nil && st.target.kind != nameExpression {
			st.target.walk(visit)
		}
	}
}

// assigned lists the names that the script gives a whole value.
func (s *Script) assigned() (names []string) {
	for _, st := range s.statements {
		if st.target != nil && st.target.kind == nameExpression && !slices.Contains(names, st.target.text) {
			names = append(names, st.target.text)
		}
	}
	return names
}

// changes reports whether some line assigns the name, or a part of it.
func (s *Script) changes(name string) bool {
	return slices.ContainsFunc(s.statements, func(st statement) bool { return st.target != nil && st.target.root().text == name })
}

func (s *Script) has(test func(*expression) bool) (found bool) {
	s.walk(func(e *expression) { found = found || test(e) })
	return found
}

func (s *Script) mentions(kind expressionKind, text string) bool {
	return s.has(func(e *expression) bool { return e.kind == kind && e.text == text })
}

// Reads reports whether some line reads the name.
func (s *Script) Reads(name string) bool { return s.mentions(nameExpression, name) }

// Draws reports whether the script draws random numbers.
func (s *Script) Draws() bool {
	return s.has(func(e *expression) bool { return e.kind == callExpression && functions[e.text].needs == draws })
}

// Files lists the names that the script gives to load.
func (s *Script) Files() (names []string) {
	s.walk(func(e *expression) {
		if e.kind == quotedExpression {
			names = append(names, e.text)
		}
	})
	return names
}

// checkNames refuses a name that has no value, and a function that the script may not call.
// Besides the given names, it may read own at any line, and any other from the line that assigns it on.
func (s *Script) checkNames(given Names, own []string, allowed privilege) (fault *Error) {
	known := slices.Concat(own, given.Fixed, given.Offered, given.Defined, []string{"pi"})
	check := func(e *expression) {
		switch {
		case fault != nil:
		case e.kind == callExpression:
			fault = checkCall(e, given, allowed)
		case e.kind != nameExpression || e.text == newAxis || slices.Contains(known, e.text):
		case given.Absent[e.text] != "":
			fault = e.fault("%s", given.Absent[e.text])
		case slices.Contains(s.assigned(), e.text):
			fault = e.fault("%s is read before a line assigns it", e.text)
		default:
			fault = e.fault("%s is never assigned, and is not among params; %s", e.text, typo.Advice(e.text, known))
		}
	}
	for _, st := range s.statements {
		st.value.walk(check)
		if st.target == nil {
			continue
		}
		name := st.target.root()
		if fault == nil && slices.Contains(given.Fixed, name.text) {
			return name.fault("%s is given, and cannot change; copy it, as in `own = %[1]s`", name.text)
		}
		if fault == nil && slices.Contains(given.Reserved, name.text) {
			return name.fault("%s belongs to the runs; choose another name", name.text)
		}
		if st.target != name {
			st.target.walk(check)
		}
		known = append(known, name.text)
	}
	return fault
}

func checkCall(e *expression, given Names, allowed privilege) *Error {
	f, known := functions[e.text]
	switch {
	case e.text == "len":
		return e.fault("there is no function len; the data has n rows and d columns, and another length can be one of params")
	case insteadOfKeyword[e.text] != "": // as in not(c), which parses as a call
		return keywordFault(e.place, e.text)
	case !known:
		return e.fault("there is no function %s; %s", e.text, typo.Advice(e.text, slices.Sorted(maps.Keys(functions))))
	case f.needs&^allowed != 0:
		return e.fault("%s cannot be used in %s; it is for %s", e.text, e.script.part, f.needs.where())
	case f.needs == problemCalls && given.Absent[e.text] != "":
		return e.fault("%s", given.Absent[e.text])
	case len(e.args) < f.fewest || len(e.args) > f.most || e.axis != nil && !f.takesAxis:
		return e.fault("write it as %s(%s)", e.text, f.usage)
	}
	return nil
}
