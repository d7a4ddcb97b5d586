"""Runs 1,200 samples through inspect-ai with a solver that does nothing, and writes its log."""

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import exact
from inspect_ai.solver import Generate, Solver, TaskState, solver

SAMPLES = 1200


@solver
def idle() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return state

    return solve


samples = [Sample(input=f"Question {number}?", target="Porto") for number in range(SAMPLES)]
task = Task(dataset=samples, solver=idle(), scorer=exact())
[log] = eval(task, model="mockllm/model", display="none", log_dir="out")
if log.results is None or log.results.completed_samples != SAMPLES:
    raise SystemExit(f"the evaluation did not finish: {log.error}")
