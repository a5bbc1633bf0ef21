"""The messages of one call, between the site and a Celery worker."""

from typing import Any

from redis.asyncio import Redis

from collective.feedfiller.remote import messages

# A worker that is busy with a call says so this often, and counts as dead after a few silences.
HEARTBEAT_SECONDS = 3
SILENCE_SECONDS = 15


class Channel:
    """One end of a pair of Redis lists."""

    def __init__(self, redis: Redis, call: str, ours: str, theirs: str) -> None:
        self.redis: Any = redis
        self.inbox, self.outbox = (f"feedfiller:{end}:{call}" for end in (ours, theirs))

    async def send(self, *message: Any) -> None:
        """Send a message to the other end."""
        async with self.redis.pipeline() as both:
            both.rpush(self.outbox, messages.dumps(message))
            await both.expire(self.outbox, 4 * SILENCE_SECONDS).execute()

    async def pop_raw(self) -> bytes | None:
        """The next message as it was sent, if there is one already."""
        return await self.redis.lpop(self.inbox)

    async def receive(self) -> tuple:
        """The next message. Raises TimeoutError if the other end has gone silent."""
        popped = await self.redis.blpop([self.inbox], timeout=SILENCE_SECONDS)
        if popped is None:
            await self.redis.delete(self.outbox)  # So that nobody acts on it later.
            raise TimeoutError
        return messages.loads(popped[1])


def connect(address: str) -> Redis:
    """Return a client for the Redis at `address`."""
    return Redis.from_url(address, socket_timeout=2 * SILENCE_SECONDS, max_connections=1000)
