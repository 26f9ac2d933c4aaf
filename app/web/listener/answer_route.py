"""The route that every answer takes.

It is a plain Starlette route, as FastAPI's handling of parameters would cost as much as saving the answer.
"""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

from ....stimuli.errors import InputError
from ...store.listening.answering import Submission, submit
from ..site import current_site
from .pages import state_of
from .protocol import FilledStep
from .routes import Position
from .visitors import listener_of


class _AnswerRequest(BaseModel):
    key: str
    position: Position
    body: FilledStep


async def _read(request: Request) -> _AnswerRequest:
    try:
        return _AnswerRequest(**request.path_params, body=await request.json())
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
    except (ValueError, RecursionError, ClientDisconnect) as error:
        raise InputError("The answer did not arrive whole, as JSON.") from error


async def answer(request: Request) -> Response:
    """Replies only once the answer is on disk."""
    given = await _read(request)
    site = await current_site(request)
    listener_id = listener_of(site, request, given.key)
    submission = Submission(**vars(given.body))
    place = await site.store.commit(
        lambda transaction: submit(transaction, listener_id, given.position, submission)
    )
    return Response(state_of(site, given.key, place).model_dump_json(), media_type="application/json")
