"""Spreading independent jobs over this machine's cores, or over a Dask cluster. See docs/batches.md."""

import logging
import os
import pickle
import signal
import threading
import time
import warnings
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeVar

import cloudpickle  # type: ignore[import-untyped]
import loky  # type: ignore[import-untyped]

from twoears_expert.errors import TwoEarsError
from twoears_expert.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
Attempts = Generator[tuple[int, Result | Exception], None, None]  # each with its item's place in the list

TRIES = 2  # for a job whose local worker dies. A cluster has its own setting.
CONNECT_WITHIN_S = 10
DIED = "Its worker died on every try, perhaps for want of memory. Use fewer workers, or run it alone."
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"
)


@dataclass(frozen=True)
class Workers:
    """`count` processes here (by default one for each core), or those of the Dask `scheduler` at an address.

    A function goes to each worker once, so bind what all jobs share to it, with `partial`.
    """

    count: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.count is not None and self.scheduler:
            raise TwoEarsError("A cluster has its own workers. Give --workers or --scheduler, not both.")
        if self.count is not None and self.count < 1:
            raise TwoEarsError(f"--workers must be 1 or more, not {self.count}.")

    def map(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        report: Progress = lambda share_done: None,
    ) -> list[Result]:
        """The results in order. The first error is raised, and stops the rest."""
        is_alone = not self.scheduler and self._processes(len(items)) == 1  # then starting one gains nothing
        here = ((place, function(item)) for place, item in enumerate(items))
        results: dict[int, Result] = {}
        with closing(here if is_alone else self.attempts(function, items)) as attempts:
            for place, result in attempts:
                if isinstance(result, Exception):
                    raise result
                results[place] = result
                report(len(results) / len(items))
        return [results[place] for place in range(len(items))]

    def attempts(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Attempts[Result]:
        """Each result or error as it comes. Jobs start in order, and one whose worker dies is done again."""
        pickled = cloudpickle.dumps(function)
        if self.scheduler:
            return _on_cluster(pickled, items, self.scheduler)
        return _on_cores(pickled, items, self._processes(len(items)))

    def _processes(self, jobs: int) -> int:
        return min(self.count or loky.cpu_count(), jobs)


THIS_PROCESS = Workers(1)


def _on_cores(pickled: bytes, items: Sequence[Any], count: int) -> Attempts[Any]:
    """Each worker is a pool of its own, because a death breaks the whole of a pool."""

    def new_worker() -> Any:
        return loky.ProcessPoolExecutor(1, initializer=_settle_in, initargs=(os.getpid(),), env=ONE_THREAD)

    workers = [new_worker() for _ in range(count)]
    idle, waiting, tries = list(range(count)), deque(range(len(items))), Counter[int]()
    briefed: set[int] = set()
    running: dict[Future[Any], tuple[int, int]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                seat, place = idle.pop(), waiting.popleft()
                job = _submitted(workers[seat], items[place], None if seat in briefed else pickled)
                running[job] = seat, place
                briefed.add(seat)
            for job in wait(running, return_when=FIRST_COMPLETED).done:
                seat, place = running.pop(job)
                idle.append(seat)
                if not isinstance(error := job.exception(), loky.BrokenProcessPool):
                    yield place, error or job.result()
                    continue
                workers[seat] = new_worker()
                briefed.remove(seat)
                tries[place] += 1
                if tries[place] < TRIES:
                    waiting.appendleft(place)
                else:
                    yield place, TwoEarsError(DIED)
    finally:
        for worker in workers:
            worker.shutdown(kill_workers=True)


def _submitted(worker: Any, item: Any, pickled: bytes | None) -> Future[Any]:
    try:
        return worker.submit(_work, item, pickled)
    except loky.BrokenProcessPool as error:  # it died between two jobs
        (job := Future[Any]()).set_exception(error)
        return job


_briefing: dict[str, Callable[[Any], Any]] = {}  # in a local worker, the function that it was last sent


def _work(item: Any, pickled: bytes | None) -> Any:
    if pickled:
        _briefing["function"] = pickle.loads(pickled)
    return _call(_briefing["function"], item)


def _settle_in(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(pickled: bytes, items: Sequence[Any], address: str) -> Attempts[Any]:
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.comm import get_address_host_port
    except ImportError as error:
        raise TwoEarsError("--scheduler needs Dask: pip install 'twoears_expert[cluster]'.") from error
    try:
        get_address_host_port(address)  # a client with a malformed address hangs the program's exit
        client = Client(address, timeout=CONNECT_WITHIN_S, set_as_default=False)
    except (OSError, ValueError, NotImplementedError) as error:
        raise TwoEarsError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("Waiting for a worker. Start one: dask worker %s", address)
        # Dask would rather have large data scattered, but that is lost with the workers that hold it.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            function = client.submit(pickle.loads, pickled, pure=False)
        places = {
            client.submit(_call, function, item, pure=False, priority=-place): place
            for place, item in enumerate(items)
        }
        for job in as_completed(list(places), loop=client.loop):
            try:
                result = job.result()
            except CancelledError as error:
                raise TwoEarsError(
                    f"The scheduler at {address} has gone. Restart it, and try again."
                ) from error
            except Exception as error:
                result = TwoEarsError(DIED) if isinstance(error, KilledWorker) else error
            yield places.pop(job), result
            job.release()


def _call(function: Callable[[Item], Result], item: Item) -> Result:
    try:
        return function(item)
    except TwoEarsError as error:
        raise TwoEarsError(str(error)) from None  # its subclasses cannot be unpickled
