"""OptimizerService: requests in, and calls on the runs."""

from ltga.core.errors import SpecError
from ltga.core.limits import MAX_EXACT_INTEGER
from ltga.server.access import current_caller
from ltga.server.feed import NO_UPDATES
from ltga.server.runs import Runs
from ltga.server.statuses import Context, accept, statuses
from ltga.server.store import Selection
from ltga.server.watching import Watchers
from ltga.v1 import optimizer_pb2 as api
from ltga.v1 import optimizer_pb2_grpc, run_pb2

DEFAULT_PAGE, MAX_PAGE = 100, 1000
MAX_TRIALS_PAGE, MAX_TOP = 10_000, 100_000


class OptimizerService(optimizer_pb2_grpc.OptimizerServiceServicer):
    def __init__(self, runs: Runs, watchers: Watchers) -> None:
        self._runs = runs
        self._watchers = watchers

    async def Optimize(self, request: api.OptimizeRequest, context: Context) -> None:
        async with statuses(context), self._watchers.seat():
            await accept(context)
            run = await self._create(request)
            await context.write(api.OptimizeResponse(run_id=run.id))
            await self._stream(run.id, 0, api.OptimizeResponse, context)

    async def CreateRun(self, request: api.CreateRunRequest, context: Context) -> run_pb2.Run:
        async with statuses(context):
            await accept(context)
            return await self._create(request)

    async def GetRun(self, request: api.GetRunRequest, context: Context) -> run_pb2.Run:
        async with statuses(context):
            return await self._runs.get(request.run_id)

    async def ListRuns(
        self, request: api.ListRunsRequest, context: Context
    ) -> api.ListRunsResponse:
        async with statuses(context):
            before, size = _paging(request, MAX_EXACT_INTEGER, MAX_PAGE)
            selection = Selection(request.unfinished, request.search, request.owner)
            runs, following = await self._runs.page(before, size, selection)
            return api.ListRunsResponse(runs=runs, next_page_token=str(following or ""))

    async def ListTrials(
        self, request: api.ListTrialsRequest, context: Context
    ) -> api.ListTrialsResponse:
        async with statuses(context):
            if not 0 <= request.top <= MAX_TOP:
                raise SpecError(f"top must be 0 to {MAX_TOP:,}, not {request.top}")
            if request.top and request.front:
                raise SpecError("give top or front, not both")
            start, size = _paging(request, 0, MAX_TRIALS_PAGE)
            return await self._runs.trials(request.run_id, start, size, request.top, request.front)

    async def WatchRun(self, request: api.WatchRunRequest, context: Context) -> None:
        async with statuses(context), self._watchers.seat():
            await accept(context)
            after = NO_UPDATES if request.result_only else max(request.after_sequence, 0)
            await self._stream(request.run_id, after, api.WatchRunResponse, context)

    async def CancelRun(self, request: api.CancelRunRequest, context: Context) -> run_pb2.Run:
        async with statuses(context):
            return await self._runs.cancel(current_caller(), request.run_id)

    async def ContinueRun(self, request: api.ContinueRunRequest, context: Context) -> run_pb2.Run:
        async with statuses(context):
            await accept(context)
            return await self._runs.continue_(
                current_caller(), request.run_id, request.settings, request.clear
            )

    async def DeleteRun(
        self, request: api.DeleteRunRequest, context: Context
    ) -> api.DeleteRunResponse:
        async with statuses(context):
            await self._runs.delete(current_caller(), request.run_id)
            return api.DeleteRunResponse()

    async def ListPlugins(
        self, request: api.ListPluginsRequest, context: Context
    ) -> api.ListPluginsResponse:
        async with statuses(context):
            return api.ListPluginsResponse.FromString(await self._runs.plugins())

    async def _create(self, request: api.CreateRunRequest | api.OptimizeRequest) -> run_pb2.Run:
        caller = current_caller()
        return await self._runs.create(caller, request.spec, request.request_id, request.name)

    async def _stream(
        self,
        run_id: str,
        after: int,
        response: type[api.OptimizeResponse | api.WatchRunResponse],
        context: Context,
    ) -> None:
        result = await self._watchers.follow(
            run_id, after, lambda update: context.write(response(update=update))
        )
        await context.write(response(result=result))


def _paging(
    request: api.ListRunsRequest | api.ListTrialsRequest, first: int, most: int
) -> tuple[int, int]:
    """Where the page begins, and its size."""
    start = read_page_token(request.page_token, first)
    if request.page_size < 0:
        raise SpecError(f"page_size must be 0 or more, not {request.page_size}")
    return start, min(request.page_size or DEFAULT_PAGE, most)


def read_page_token(token: str, first: int) -> int:
    if token and not (token.isdecimal() and len(token) <= 18):
        raise SpecError("page_token must be the next_page_token of an earlier page")
    return int(token or first)
