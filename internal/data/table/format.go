package table

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"richex/internal/data/npy"
)

// A Format is a kind of file that richex reads.
type Format int

// The formats.
const (
	Delimited Format = iota
	ARFF
	JSONLines
	LIBSVM
	Parquet
	NumPy
	Archive // .npz
	Safetensors
)

const parquetMagic = "PAR1"

var (
	// Text has no such control characters, and every binary format here has some among its first bytes.
	controlByte = regexp.MustCompile(`[\x00-\x08\x0e-\x19]`)
	arffStart   = regexp.MustCompile(`(?i)\A(?:\s*%.*\n)*\s*@relation\b`)
	// An object, or a list whose first element is nested or is followed by a comma.
	// A comment or a Markdown fence before it is a fault to name, and does not make the file a table.
	jsonStart = regexp.MustCompile(`\A(\s*(#|//|\x60{3}).*\n)*\s*` +
		`(\{\s*["'}]|\[\s*([\[{]|([-+.\deE]+|-?Infinity|NaN|null|true|false|"[^"]*")\s*,))`)
	pairStart = regexp.MustCompile(`\A\s*\d+:`)
)

// tellFormat goes by the content. Only safetensors, which has no magic number, is told by the file's name.
func (f *File) tellFormat() (Format, error) {
	start, _ := f.content.Peek(peekBytes) // a read will meet the same error
	magic, isBinary := string(start), controlByte.Match(start)
	switch {
	case strings.HasPrefix(magic, npy.Magic):
		return NumPy, nil
	case strings.HasPrefix(magic, "PK\x03\x04"):
		return Archive, nil
	case strings.EqualFold(filepath.Ext(f.Name), ".safetensors"):
		return Safetensors, nil
	case isBinary && strings.HasPrefix(magic, parquetMagic):
		return Parquet, nil
	case isBinary && eventStart.Match(start):
		return 0, eventFile.refusal(f.Name)
	case isBinary:
		if err := f.refuseForeign(foreignBinaries, magic, strings.HasPrefix); err != nil {
			return 0, err
		}
	}
	if err := f.readHead(); err != nil {
		return 0, err
	}
	switch {
	case arffStart.Match(f.head):
		return ARFF, nil
	case jsonStart.Match(f.head):
		return JSONLines, nil
	case f.options.Purpose != Terms && isLIBSVM(f.head), f.options.Indexed && pairStart.Match(f.head):
		return LIBSVM, nil
	}
	return Delimited, f.refuseForeign(foreignTexts, string(f.head[:min(len(f.head), peekBytes)]), strings.HasPrefix)
}

// A foreign format is one that richex knows and does not read.
type foreign struct {
	name   string
	remedy string   // FILE stands for the file's name
	marks  []string // how the file starts; for an archive, how the name of a member ends
}

const (
	python = "convert it in Python: "
	toCSV  = `.to_csv("data.csv", index=False)`

	fromExcel = python + "import pandas; pandas.read_excel(FILE)" + toCSV
	fromTorch = python + `import torch, safetensors.torch as s; ` +
		`s.save_file(torch.load(FILE, map_location="cpu"), "model.safetensors") for a state_dict, or ` +
		`import numpy, torch; numpy.save("data.npy", torch.load(FILE).numpy()) for a tensor`
	fromHDF5 = python + `import h5py, numpy; f = h5py.File(FILE); names = []; f.visit(names.append); ` +
		`numpy.savez("data.npz", **{n: f[n][()] for n in names if isinstance(f[n], h5py.Dataset)})`
	fromJSON = python + "import pandas; pandas.read_json(FILE)" + toCSV + `; for a trainer_state.json, ` +
		`import json, pandas; pandas.DataFrame(json.load(open(FILE))["log_history"])` + toCSV
)

var foreignTexts = []foreign{
	{"a Matrix Market file", python + `import scipy.io, scipy.sparse as s; ` +
		`s.save_npz("data.npz", s.csr_array(scipy.io.mmread(FILE)))`, []string{"%%MatrixMarket", "%MatrixMarket"}},
	{"the log of an OpenFOAM solver", "foamLog turns it into tables in logs/, which richex reads",
		[]string{"/*--------"}},
	{"a Git LFS pointer, and not the data", "fetch that with git lfs pull", []string{"version https://git-lfs"}},
	{"a web page", "download the raw file instead", []string{"<!DOCTYPE html", "<!doctype html", "<html"}},
	{"an XML file", python + "import pandas; pandas.read_xml(FILE)" + toCSV, []string{"<?xml"}},
}

var foreignBinaries = []foreign{
	{"an Excel workbook (.xls)", fromExcel, []string{"\xd0\xcf\x11\xe0"}},
	{"a MATLAB 7.3 file (.mat), which is HDF5", fromHDF5, []string{"MATLAB 7.3"}},
	{"a MATLAB file (.mat)", python + `import numpy, scipy.io; m = scipy.io.loadmat(FILE); ` +
		`numpy.savez("data.npz", **{k: m[k] for k in m if k[0] != "_"})`, []string{"MATLAB 5.0"}},
	{"an HDF5 file", fromHDF5, []string{"\x89HDF\r\n"}},
	{"a PyTorch file (.pt)", fromTorch, []string{"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46"}},
	{"a Python pickle", python + "import pandas; pandas.DataFrame(pandas.read_pickle(FILE))" + toCSV,
		[]string{"\x80\x02", "\x80\x03", "\x80\x04", "\x80\x05"}},
	{"a Feather or Arrow file",
		python + "import pandas; pandas.read_feather(FILE)" + toCSV, []string{"ARROW1", "FEA1"}},
	{"an R object (.rds)", `convert it in R: write.csv(readRDS(FILE), "data.csv")`, []string{"X\n\x00\x00\x00"}},
	{"an R workspace (.RData)", `convert it in R: write.csv(get(load(FILE)[1]), "data.csv")`,
		[]string{"RDX2\n", "RDX3\n"}},
	{"a Stata file",
		python + "import pandas; pandas.read_stata(FILE)" + toCSV, []string{"<stata_dta>", "r\x02\x01\x00"}},
	{"an SPSS file", python + "import pandas; pandas.read_spss(FILE)" + toCSV, []string{"$FL2", "$FL3"}},
	{"an SQLite database", python + `import pandas, sqlite3; ` +
		`pandas.read_sql("select * from YOUR_TABLE", sqlite3.connect(FILE))` + toCSV, []string{"SQLite format 3"}},
	{"a NetCDF file", python + `import xarray; xarray.open_dataset(FILE).to_dataframe().to_csv("data.csv")`,
		[]string{"CDF\x01", "CDF\x02"}},
	{"wandb's own record of a run", python + `import pandas, wandb; ` +
		`pandas.DataFrame(wandb.Api().run("ENTITY/PROJECT/RUN").scan_history())` + toCSV, []string{":W&B"}},
	{"compressed by zstd", "unpack it with zstd -d", []string{"\x28\xb5\x2f\xfd"}},
}

var foreignArchives = []foreign{
	{"an Excel workbook (.xlsx)", fromExcel, []string{"xl/workbook.xml", "xl/workbook.bin"}},
	{"an OpenDocument spreadsheet (.ods)", fromExcel, []string{"META-INF/manifest.xml"}},
	{"a PyTorch file (.pt)", fromTorch, []string{"data.pkl"}},
	{"a Keras model", python + `import keras, numpy; ` +
		`numpy.savez("model.npz", **{w.path: w.numpy() for w in keras.saving.load_model(FILE).weights})`,
		[]string{"model.weights.h5"}},
}

var (
	jsonDocument = foreign{name: "not one JSON record a line, but a JSON document or the like", remedy: fromJSON}
	eventFile    = foreign{name: "a TensorBoard event file", remedy: "download a scalar as CSV in TensorBoard, or " +
		python + "import tbparse; tbparse.SummaryReader(FILE, pivot=True).scalars" + toCSV}
	eventStart = regexp.MustCompile(`(?s)^.{12,40}brain\.Event:`) // the first record holds the format's version
)

func (k foreign) refusal(name string) error {
	return fmt.Errorf("it is %s, which richex does not read; %s",
		k.name, strings.ReplaceAll(k.remedy, "FILE", strconv.Quote(name)))
}

// refuseForeign names the first of some formats that has a mark which text matches, and says how to convert it.
func (f *File) refuseForeign(formats []foreign, text string, matches func(text, mark string) bool) error {
	for _, k := range formats {
		if slices.ContainsFunc(k.marks, func(mark string) bool { return matches(text, mark) }) {
			return k.refusal(f.Name)
		}
	}
	return nil
}
