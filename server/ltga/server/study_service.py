"""StudyService: requests checked, and passed to their study."""

import math

from ltga.core.errors import SpecError
from ltga.core.limits import MAX_PARALLELISM, check_limit
from ltga.server.access import current_caller
from ltga.server.runs import Runs, check_length
from ltga.server.statuses import Context, accept, statuses
from ltga.v1 import study_pb2 as api
from ltga.v1.study_pb2_grpc import StudyServiceServicer


class StudyService(StudyServiceServicer):
    def __init__(self, runs: Runs) -> None:
        self._runs = runs

    async def Ask(self, request: api.AskRequest, context: Context) -> api.AskResponse:
        async with statuses(context):
            if request.count < 0:
                raise SpecError(f"count must be 1 or more, not {request.count}")
            check_limit("count", request.count, MAX_PARALLELISM)
            if not 0 <= request.lease_seconds <= math.inf:
                raise SpecError(f"lease_seconds must be above 0, not {request.lease_seconds}")
            check_length("request_id", request.request_id)
            await accept(context)
            return await self._runs.call_study(
                current_caller(),
                request.run_id,
                lambda study: study.ask(request),
                changes=not request.pending,
            )

    async def Tell(self, request: api.TellRequest, context: Context) -> api.TellResponse:
        async with statuses(context):
            await accept(context)
            return await self._runs.call_study(
                current_caller(),
                request.run_id,
                lambda study: study.tell(request),
                changes=bool(request.outcomes),
            )
