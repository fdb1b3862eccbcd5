package algos

import (
	"maps"
	"math"
	"slices"

	"richex/internal/config"
	"richex/internal/formula"
	"richex/internal/numeric/kernel"
	"richex/internal/problems"
)

// An iteration runs a formula on a problem, eight trajectories to a panel.
type iteration struct {
	*formula.Method
	// inRowSpace lets it step in α, where x = Aᵀα, if that is faster. It is right only for a linear formula.
	inRowSpace bool
	l1InGrad   bool
}

// method describes what follows from the formula alone.
func (it iteration) method() *Method {
	m := &Method{Start: it.start, Memory: it.memory}
	m.Keys = []string{"average"}
	if it.Reads("step") {
		m.Keys = append(m.Keys, "step")
	}
	m.L1 = it.Calls("prox") || it.Reads("l1")
	m.Set = it.Calls("prox") || it.Calls("vertex")
	m.NeedsSet = it.Calls("vertex")
	return m
}

func (it iteration) asksProblem() bool {
	return slices.ContainsFunc([]string{"grad", "fullgrad", "f"}, it.Calls)
}

// setting is what the formula is compiled for. The scalars that are not known before the optimum is, and those that
// tell the trajectories apart, are inputs. All else is constant, and can give an array its shape.
func (it iteration) setting(env *Env, trajectories []Trajectory, dim int) formula.Setting {
	first := trajectories[0]
	varies := func(value func(Trajectory) float64) bool {
		return slices.ContainsFunc(trajectories, func(t Trajectory) bool { return value(t) != value(first) })
	}
	constants := formula.Scope{"l1": formula.Number(env.Config.Problem.L1), "l2": formula.Number(env.Config.Problem.L2)}
	maps.Copy(constants, env.Scope)
	inputs := map[string]bool{
		"step":       varies(func(t Trajectory) float64 { return t.Step }),
		config.UnitL: varies(func(t Trajectory) float64 { return t.Lambda }), config.UnitR2: false, "fstar": false,
	}
	for name, value := range first.Params {
		constants[name] = formula.Number(value)
	}
	maps.DeleteFunc(inputs, func(name string, _ bool) bool { return !it.Reads(name) || constants[name].Numbers != nil })
	for name := range first.Params {
		if varies(func(t Trajectory) float64 { return t.Params[name] }) {
			inputs[name] = true
		}
	}
	return formula.Setting{Dim: dim, Constants: constants, Inputs: inputs, NoPenalty: env.Objective.Set() == nil && env.Objective.L1() == 0}
}

// input is the value of one of the setting's inputs for a trajectory.
func input(name string, env *Env, run *config.Run, t Trajectory) float64 {
	if value, isParam := t.Params[name]; isParam {
		return value
	}
	switch name {
	case "step":
		return t.Step
	case "fstar":
		return env.Optimum
	}
	return env.Constant(name, run.Smoothing, t.Lambda)
}

func (it iteration) oracleOptions(run *config.Run) problems.OracleOptions {
	return problems.OracleOptions{
		Smoothing: problems.SmoothingNamed(run.Smoothing), SkipL1: run.Smoothing == "" && !it.l1InGrad, Batch: run.Batch,
	}
}

// memory compiles the formula, so it is also where a wrong shape is refused.
func (it iteration) memory(env *Env, job Job, repeats int) (Memory, error) {
	run, trajectories := job.Run, repeats*len(job.Trajectories)
	p, width := env.Objective, kernel.WidthFor(trajectories)
	setting := it.setting(env, job.Trajectories, p.Dim())
	setting.Width = width
	program, fault := it.Compile(setting)
	if fault != nil {
		return Memory{}, fault
	}
	machines := (trajectories + width - 1) / width
	if it.panelsFollowRepeats(env, len(job.Trajectories)) {
		machines = repeats * ((len(job.Trajectories) + width - 1) / width)
	}
	own, working, constants := program.Bytes()
	memory := Memory{Own: constants + float64(machines)*(own+vectorBytes(p, width*sumVectors(run))), Workspace: working}
	if run.Batch > 0 {
		memory.Own += drawBytes(env, run, machines*width)
	}
	switch p := p.(type) {
	case *problems.Own:
		opts := it.oracleOptions(run)
		opts.Width = width
		held, working, fault := p.OracleBytes(opts)
		if fault != nil {
			return Memory{}, fault
		}
		memory.Own, memory.Workspace = memory.Own+float64(machines)*held, memory.Workspace+working
	case *problems.Linear:
		if run.Batch > 0 || !it.asksProblem() {
			break
		}
		memory.Own += float64(machines) * p.RowScreenBytes(width)
		memory.Shared = gramMemory(p, it.inRowSpace)
		if always := math.Inf(1); it.inRowSpace && p.RowGramPays(always) && mayDrift(p, math.MaxInt) {
			memory.Own += 16 * float64(len(p.B)*len(p.B)) // the factor and the relations of findDependence
		}
	}
	return memory, nil
}

// panelsFollowRepeats reports whether a panel should hold only trajectories that share their draws, of which there
// are so many. It then draws once for all of them, which pays for leaving up to half of its lanes empty.
func (it iteration) panelsFollowRepeats(env *Env, sharing int) bool {
	return (it.Draws() || env.Linear == nil) && 2*sharing >= kernel.Width
}

// sharingDraws counts the trajectories in a row that have one stream. They are those of a repeat.
func sharingDraws(trajectories []Trajectory) int {
	sharing := 1
	for sharing < len(trajectories) && trajectories[sharing].Stream == trajectories[0].Stream {
		sharing++
	}
	return sharing
}

// panels cuts the trajectories, in order, into panels and lone ones.
func (it iteration) panels(env *Env, trajectories []Trajectory) (panels [][]Trajectory) {
	sharing := sharingDraws(trajectories)
	if !it.panelsFollowRepeats(env, sharing) {
		sharing = len(trajectories)
	}
	for repeat := range slices.Chunk(trajectories, sharing) {
		for group := range slices.Chunk(repeat, kernel.Width) {
			panels = slices.AppendSeq(panels, slices.Chunk(group, kernel.WidthFor(len(group))))
		}
	}
	return panels
}

// fastPath gives opts a Gram matrix of a linear model, if one pays. It returns how its rows depend on one another.
func (it iteration) fastPath(env *Env, opts *problems.OracleOptions, trajectories int) dependence {
	if env.Linear == nil || opts.Batch > 0 || !it.asksProblem() {
		return dependence{}
	}
	env.useGram(opts, trajectories, it.inRowSpace)
	if opts.RowGram == nil || !mayDrift(env.Linear, env.Config.Iterations) {
		return dependence{}
	}
	dependent, ok := findDependence(env, opts.RowGram)
	if !ok {
		opts.RowGram = nil
		return dependence{}
	}
	return dependent
}

func (it iteration) start(env *Env, job Job) (batches []Batch, err error) {
	run, opts := job.Run, it.oracleOptions(job.Run)
	dependent := it.fastPath(env, &opts, len(job.Trajectories))
	x0 := env.Objective.Start()
	if opts.RowGram != nil {
		x0 = make([]float64, env.Linear.Scores()*env.Linear.Rows())
	}
	setting := it.setting(env, job.Trajectories, len(x0))
	type kind struct {
		width       int
		sharedDraws bool
	}
	programs := map[kind]*formula.Program{}
	var steppers []*formulaStepper
	for _, members := range it.panels(env, job.Trajectories) {
		s := &formulaStepper{env: env, run: run, opts: opts, dependent: dependent, uncounted: it.Reads("A") || !it.asksProblem()}
		s.prepare(members, x0, setting.Inputs)
		setting.Width, setting.SharedDraws = s.opts.Width, s.opts.SharedRows || !it.Draws()
		key := kind{setting.Width, setting.SharedDraws}
		if programs[key] == nil {
			program, fault := it.Compile(setting)
			if fault != nil {
				return nil, StepFault{fault}
			}
			programs[key] = program
		}
		s.program, steppers = programs[key], append(steppers, s)
	}
	points := sharingDraws(job.Trajectories)
	if program := it.gridProgram(setting, len(job.Trajectories)/points, points); program != nil {
		return startGrids(program, steppers, points)
	}
	for _, s := range steppers {
		if err := env.Context.Err(); err != nil {
			return nil, err
		}
		if fault := s.launch(); fault != nil {
			return nil, StepFault{fault}
		}
		batch := newLockstep(s, s.size, s.opts.Width, run.Averages())
		if opts.RowGram != nil {
			batches = append(batches, rowSpaceBatch{batch, env.Linear})
		} else {
			batches = append(batches, batch)
		}
	}
	return batches, nil
}
