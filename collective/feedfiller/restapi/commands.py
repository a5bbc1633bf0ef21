"""The buttons of the classic interface, as services."""

from collections.abc import Callable
from typing import Any

from plone.protect.interfaces import IDisableCSRFProtection
from plone.restapi.deserializer import json_body
from plone.restapi.services import Service
from zExceptions import BadRequest, Forbidden
from zope.interface import alsoProvides

from collective.feedfiller.actions import commands
from collective.feedfiller.actions.base import Actions, Answer
from collective.feedfiller.clients import is_from_a_browser
from collective.feedfiller.i18n import translated


class PostService(Service):
    """Passes the JSON body, which has what a form would, to `answer`."""

    def reply(self) -> dict[str, Any]:
        request = self.request
        # A browser lets another site send JSON only after asking this one.
        is_json = request.getHeader("Content-Type", "").lower().startswith("application/json")
        if is_from_a_browser(request) and not is_json:
            raise Forbidden("Send this request with the content type application/json.")
        alsoProvides(request, IDisableCSRFProtection)
        try:
            answer = self.answer(self.parameters())
        except BadRequest as error:
            raise BadRequest(translated(error.args[0])) from None
        return answer | {"message": translated(answer["message"])}

    def parameters(self) -> commands.Parameters:
        return self.request.form | json_body(self.request)

    def answer(self, parameters: commands.Parameters) -> Answer:
        raise NotImplementedError


class ActionService(PostService):
    """Does the `action` that the body names."""

    actions: type[Actions]

    def answer(self, parameters: commands.Parameters) -> Answer:
        return self.actions(self.context, parameters).run()


class CommandService(PostService):
    """Queues the work and answers 202."""

    # One of actions.commands.
    command: Callable[..., str]

    def answer(self, parameters: commands.Parameters) -> Answer:
        message = self.command(self.context, parameters)
        self.request.response.setStatus(202)
        return {"message": message}


class Update(CommandService):
    """POST @feedfiller-update."""

    command = staticmethod(commands.update)


class Refill(CommandService):
    """POST @feedfiller-refill."""

    command = staticmethod(commands.refill)


class Cancel(CommandService):
    """POST @feedfiller-cancel."""

    command = staticmethod(commands.cancel)


class Retry(CommandService):
    """POST @feedfiller-retry."""

    command = staticmethod(commands.retry)
