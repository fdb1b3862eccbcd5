package starter

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"richex/internal/config"

	"gopkg.in/yaml.v3"
)

func suggest(t *testing.T, name, content, target string) (*Plan, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return Suggest(t.Context(), config.Data{File: name, Target: target}, config.Problem{}, nil)
}

// written is the part of a config that depends on the file.
type written struct {
	Data struct {
		File, Target, Positive, Missing, Scale string
		Ignore                                 []string
	}
	Problem struct {
		Loss string
		L2   float64
	}
	Iterations int
}

func reread(t *testing.T, p *Plan) (w written) {
	text, err := p.YAML()
	if err == nil {
		err = yaml.Unmarshal(text, &w)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return w
}

func TestChoices(t *testing.T) {
	var named strings.Builder
	for i := range 40 {
		fmt.Fprintf(&named, "%d,%d,person %[1]d\n", i, i*i)
	}
	for _, c := range []struct{ content, target, want string }{
		{"1,2,3\n2,1,5\n4,4,4\n", "", `squared "3" "" [] "" standard`},
		{"1,2,3\n2,1,5\n4,4,4\n", "1", `squared "1" "" [] "" standard`},
		{"1,2,M\n2,1,R\n", "", `logistic "3" "" [] "" standard`},
		{"1,a\n2,b\n3,b\n4,c\n", "", `softmax "2" "" [] "" standard`},
		{"1 1:1\n0 90:4\n", "", `logistic "" "" [] "" max-abs`},
		{"id,Class,x,town,gaps\n1,0,5,Oslo,\n2,1,6,Rome,\n3,1,NA,Rome,1\n", "", `logistic "Class" "" ["id" "gaps"] "drop" standard`},
		{"rain,wind,day\n1,2,1\n2,1,2\n4,4,3\n", "", `squared "rain" "" [] "" standard`},
		{named.String(), "", `squared "1" "" ["3"] "" standard`},
		{"name,x,y\na,1,2\nb,2,5\nc,4,4\nGesamt,,11\n", "", `squared "y" "" ["name"] "drop" standard`},
		{"y,y,y\n1,2,3\n2,1,5\n4,4,4\n", "", `squared "3" "" [] "" standard`},
		{"x,\"a: [b], #\u2028c\",null\n1,t,3\n2,u,5\n4,v,4\n", "", `squared "null" "" ["a: [b], # c"] "" standard`},
	} {
		const name = "it's #1 [é].csv"
		p, err := suggest(t, name, c.content, c.target)
		if err != nil {
			t.Errorf("%q: %v", c.content, err)
			continue
		}
		w := reread(t, p)
		if got := fmt.Sprintf("%s %q %q %q %q %s", w.Problem.Loss, w.Data.Target, w.Data.Positive, w.Data.Ignore, w.Data.Missing, w.Data.Scale); got != c.want || w.Data.File != name {
			t.Errorf("%q in %q gives %s, want %s", c.content, w.Data.File, got, c.want)
		}
	}
}

func TestUsesOfColumns(t *testing.T) {
	const rows = 60
	serial := func(i int) any { return 1000 + i*37%rows }
	quantity := func(i int) any { return float64(i%7) + 0.5 }
	but := func(cell func(int) any, every int, word string) func(int) any {
		return func(i int) any {
			if i%every == every-1 {
				return word
			}
			return cell(i)
		}
	}
	for _, c := range []struct {
		names string
		cell  func(i int) any
		want  string
	}{
		{"id,ID,PassengerId,userID,user_id,Customer ID,id-user,UUID,Unnamed: 0.1,S.No", quantity, "ignore"},
		{"passengerid,CUSTOMERID,Order No.,serial_number", serial, "ignore"},
		{"paid,lactic acid,humid,width", serial, "number"},
		{"heat index,grid,code", quantity, "number"},
		{"town", func(i int) any { return fmt.Sprint("t", i%25) }, "categorical"},
		{"children", but(func(i int) any { return i % 3 }, 9, "3+"), "categorical"},
		{"garage", but(func(int) any { return "None" }, 9, "Large"), "categorical"},
		{"member", func(i int) any { return i%3 == 0 }, "number"},
		{"name", func(i int) any { return fmt.Sprint("person ", i) }, "ignore"},
		{"sold", func(i int) any { return fmt.Sprint("2024-01-0", 1+i%5) }, "ignore"},
		{"ticket", but(serial, rows, "KX 7730"), "ignore"},
		{"area", but(quantity, rows, "big"), "--ignore area, or --categorical area if its values are categories"},
	} {
		for name := range strings.SplitSeq(c.names, ",") {
			content := "x," + name + ",target,constant\n"
			for i := range rows {
				content += fmt.Sprintf("%v,%v,%v,%v\n", i%11, c.cell(i), i*i%13, 0.3+float64(i%2)*5e-17)
			}
			p, err := suggest(t, "rows", content, "")
			got := "number"
			switch {
			case err != nil:
				got = err.Error()
			case p.Data.Ignore != nil:
				got = "ignore"
			case p.Data.Categorical != nil:
				got = "categorical"
			}
			if !strings.HasSuffix(got, c.want) {
				t.Errorf("%s: %s, want %s", name, got, c.want)
			}
		}
	}
}

func TestAConstantIsNoTarget(t *testing.T) {
	p, err := suggest(t, "rows", "y,x,version,label\n1,5,0.3,a\n2,7,0.30000000000000004,a\n4,6,0.3,a\n", "")
	if err != nil || p.Data.Target != "x" {
		t.Errorf("%+v, %v", p, err)
	}
}

func TestGapsCostAtMostHalfOfTheRows(t *testing.T) {
	p, err := suggest(t, "rows", "a,b,c,y\n,1,1,1\n,2,2,2\n3,,3,4\n4,,5,3\n5,5,,7\n6,7,9,9\n", "")
	if err != nil || fmt.Sprint(p.Data.Ignore) != "[b]" || !strings.Contains(fmt.Sprint(p.Notes), "Left out 3 rows") {
		t.Errorf("%+v, %v", p, err)
	}
}

func TestPenaltyAndLengthFollowTheCurvature(t *testing.T) {
	for content, want := range map[string]string{
		"1,1,1,5\n2,2,2,6\n4,4,4,9\n":        "0.006 30",    // L = 3, and one step solves it
		"1,1,0\n2,2.01,9\n3,3,1\n4,4.01,8\n": "0.004 10000", // L = 2, and only the penalty bounds κ
	} {
		p, err := suggest(t, "rows", content, "")
		if err != nil {
			t.Fatal(err)
		}
		if w := reread(t, p); fmt.Sprint(w.Problem.L2, w.Iterations) != want {
			t.Errorf("%q: %+v, want %s", content, w, want)
		}
	}
}

func TestNothingToLearn(t *testing.T) {
	for content, want := range map[string]string{"1,2\n3,2\n": "--target", "1,2\n1,3\n1,4\n": "no feature varies"} {
		if _, err := suggest(t, "flat", content, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestWholeNumbersAreClassesOnlyIfTheyLookLikeCodes(t *testing.T) {
	for _, c := range []struct {
		name          string
		first, spread float64
		values        int
		want          string
	}{
		{"y", 0, 1, 10, "softmax"}, {"y", -1, 1, 3, "softmax"}, {"class", 100, 100, 4, "softmax"},
		{"y", 3, 1, 6, "squared"}, {"y", 0, 0.5, 4, "squared"}, {"y", 1, 20, 5, "squared"}, {"y", 0, 1, 25, "squared"},
	} {
		content := "x," + c.name + "\n"
		for i := range 100 {
			content += fmt.Sprintf("%d.5,%v\n", i%13, c.first+c.spread*float64(i%c.values))
		}
		if p, err := suggest(t, "rows", content, ""); err != nil || p.Problem.Loss != c.want {
			t.Errorf("%+v: %+v, %v", c, p, err)
		}
	}
}
