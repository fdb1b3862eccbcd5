package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"richex/internal/config"
	"richex/internal/experiment"
	"richex/internal/results"
	"richex/internal/system/digest"
	"richex/internal/system/machine"
	"richex/internal/system/parallel"
)

// A Shard is the cells whose number leaves the remainder Index when divided by Count. The zero Shard is all cells.
type Shard struct{ Index, Count int }

// ParseShard reads I/N. As N/N is 0/N, schedulers may count from 0 or from 1.
func ParseShard(text string) (Shard, error) {
	indexText, countText, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)
	if indexErr != nil || countErr != nil || count < 1 || index < 0 || index > count {
		return Shard{}, fmt.Errorf("--shard %s: write I/N, with I from 0 to N−1 or from 1 to N", text)
	}
	return Shard{index % count, count}, nil
}

func (s Shard) has(cell int) bool { return s.Count == 0 || cell%s.Count == s.Index }

// A Plan is the cells of a shard, with their configs checked. Those that share data or an optimum are neighbours.
type Plan struct {
	Study
	Cells      []int
	unreusable []int   // those with a program that has no depends
	timed      bool    // some cell measures its time, and so needs the cores to itself
	dataBytes  float64 // a generous guess at the largest data set, made before any is read
}

// smallData is the size in bytes below which a cell may well spend as long on its files as on its arithmetic.
const smallData = 10e6

const faultsShown = 5 // so that a fault of many cells does not flood the screen

// cellFacts is what planning needs to know of a cell.
type cellFacts struct {
	data, problem     string // hashes
	bytes             float64
	timed, unreusable bool
	fault             error
}

func (s Study) factsOf(i int, shard Shard) cellFacts {
	cfg, err := s.cell(i)
	if err != nil || !shard.has(i) {
		return cellFacts{fault: err}
	}
	bytes, err := dataBytes(cfg.Data)
	unreusable := slices.ContainsFunc(cfg.Runs, func(run config.Run) bool { return !experiment.Reusable(&run) })
	return cellFacts{digest.Of(dataOf(cfg)), digest.Of(cfg.Problem), bytes, cfg.Timed, unreusable, err}
}

// Plan checks every cell's config, and that the shard's data files exist.
func (s Study) Plan(ctx context.Context, shard Shard, pool *parallel.Pool) (*Plan, error) {
	cells := make([]cellFacts, s.Len())
	pool.Do(len(cells), func(i int) {
		if ctx.Err() == nil {
			cells[i] = s.factsOf(i, shard)
		}
	})
	if err := faultsOf(cells); err != nil {
		return nil, err
	}
	plan := &Plan{Study: s}
	for i, cell := range cells {
		if shard.has(i) {
			plan.Cells = append(plan.Cells, i)
			plan.dataBytes = max(plan.dataBytes, cell.bytes)
			plan.timed = plan.timed || cell.timed
		}
		if cell.unreusable {
			plan.unreusable = append(plan.unreusable, i)
		}
	}
	first := map[string]int{} // by the hash of a data set or a problem, the first cell that has it
	for i, cell := range slices.Backward(cells) {
		first[cell.data], first[cell.problem] = i, i
	}
	slices.SortStableFunc(plan.Cells, func(a, b int) int {
		return cmp.Or(first[cells[a].data]-first[cells[b].data], first[cells[a].problem]-first[cells[b].problem])
	})
	return plan, ctx.Err()
}

// faultsOf counts the faulty cells, and gives one example of each of the first few causes. It is nil if there is none.
func faultsOf(cells []cellFacts) error {
	var examples []error
	faulty, seen := 0, map[string]bool{}
	for _, cell := range cells {
		if cell.fault == nil {
			continue
		}
		faulty++
		cause := cmp.Or(errors.Unwrap(cell.fault), cell.fault).Error() // without the cell's name
		if len(examples) < faultsShown && !seen[cause] {
			seen[cause] = true
			examples = append(examples, cell.fault)
		}
	}
	if faulty == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d cells cannot run, so none was started:\n%w", faulty, len(cells), errors.Join(examples...))
}

// dataOf is equal for cells that load the same data.
func dataOf(cfg *config.Config) any {
	if cfg.DataIsSeeded() {
		return []any{cfg.Data, cfg.Seed}
	}
	return cfg.Data
}

// dataBytes bounds the memory of the data, from the sizes of its files.
func dataBytes(data config.Data) (bytes float64, err error) {
	if s := data.Synthetic; s != nil {
		bytes = 8 * float64(s.Samples) * float64(s.Features)
		return bytes, machine.Fits("data.synthetic", bytes)
	}
	for _, name := range data.Files() {
		info, err := os.Stat(name)
		if err != nil {
			return 0, fmt.Errorf("cannot read the data: %w", err)
		}
		growth := 4.0 // "1," becomes eight bytes
		if slices.Contains([]string{".gz", ".bz2", ".xz"}, strings.ToLower(filepath.Ext(name))) {
			growth *= 10 // a generous ratio of compression
		}
		bytes += growth * float64(info.Size())
	}
	return bytes, nil
}

// Workers is how many cells run at once on that many cores. Half of the memory is for data,
// of which each worker has one set in use and one in the cache.
func (p *Plan) Workers(cores int) int {
	if p.timed {
		return 1
	}
	if cores > 1 && cores == runtime.GOMAXPROCS(0) && p.dataBytes < smallData {
		cores *= 2 // one worker computes while another waits for the disk. Go still uses only GOMAXPROCS cores
	}
	fitInMemory := machine.Memory() / 2 / (2 * max(p.dataBytes, 1))
	return max(int(min(float64(cores), float64(len(p.Cells)), fitInMemory)), 1)
}

// DescribeFirst loads the first cell's data, and says in a sentence what that cell would take.
func (p *Plan) DescribeFirst(ctx context.Context, pool *parallel.Pool) string {
	if len(p.Cells) == 0 {
		return ""
	}
	cfg, _ := p.cell(p.Cells[0]) // which has been checked
	e, err := experiment.Load(ctx, cfg, pool, nil)
	if err != nil {
		return fmt.Sprintf("The first would fail: %v.", err)
	}
	text := fmt.Sprintf("The first has %d trajectories, and takes %s of memory out of %s.",
		e.Plan().Trajectories, machine.Size(e.Plan().Bytes), machine.Size(machine.Memory()))
	for _, command := range e.Plan().Commands {
		text += " It would start " + command + "."
	}
	return text
}

// Split divides the plan into the cells that were run and whose runs are all in the store, and the others.
// Running the first computes nothing: it only writes their folders again, with the names, title and figures of the present config.
func (p *Plan) Split(ctx context.Context, pool *parallel.Pool) (stored *Plan, unfinished []int, err error) {
	cache, store := &experiment.Cache{Size: 1}, results.PeekStore(p.Dir)
	stored = new(*p)
	stored.Cells = nil
	for _, cell := range p.Cells {
		if _, err := results.ReadSummary(p.CellDir(cell)); err == nil && ctx.Err() == nil {
			cfg, _ := p.cell(cell) // which has been checked
			if e, err := experiment.Load(ctx, cfg, pool, cache); err == nil && e.HasRuns(store) {
				stored.Cells = append(stored.Cells, cell)
				continue
			}
		}
		unfinished = append(unfinished, cell)
	}
	return stored, unfinished, ctx.Err()
}
