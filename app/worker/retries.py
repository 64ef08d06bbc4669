"""When a job that raised runs again, and when it is set aside."""

from procrastinate import BaseRetryStrategy, RetryDecision
from procrastinate.jobs import Job
from sqlalchemy.exc import OperationalError

from app.github.errors import Unavailable

MAX_ATTEMPTS = 8
# An outage is no fault of the job, which waits about a day for it to end.
MAX_ATTEMPTS_IN_OUTAGE = 300
LONGEST_WAIT = 300


class Backoff(BaseRetryStrategy):
    def get_retry_decision(self, *, exception: BaseException, job: Job) -> RetryDecision | None:
        outage = isinstance(exception, Unavailable | OperationalError)
        if job.attempts + 1 >= (MAX_ATTEMPTS_IN_OUTAGE if outage else MAX_ATTEMPTS):
            return None
        return RetryDecision(retry_in={"seconds": min(2**job.attempts, LONGEST_WAIT)})
