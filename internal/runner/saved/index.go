package saved

import (
	"bytes"
	"os"
	"path"
	"path/filepath"

	"richex/internal/plotting/chart"
	"richex/internal/results"
)

// LinkToIndex gives the folder's report a link to the index in dir. A report that the user has changed stays as it is.
func (f Folder) LinkToIndex(dir string) error {
	folder, err := results.Open(f.Dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if !folder.Wrote(chart.ReportName) {
		return nil
	}
	report, err := os.ReadFile(filepath.Join(f.Dir, chart.ReportName))
	linked := chart.WithIndex(report, path.Join(Folder{Dir: dir}.From(f.Dir), chart.IndexName))
	if err != nil || bytes.Equal(linked, report) {
		return err
	}
	return folder.Add([]results.File{{Name: chart.ReportName, Data: linked}})
}
