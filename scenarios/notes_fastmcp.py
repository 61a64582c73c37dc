"""The notes server on FastMCP, from the official Python SDK: pip install 'mcp<2'"""

from itertools import count
from typing import Annotated, Any

from mcp.server.fastmcp import FastMCP
from mcp.server.fastmcp.prompts.base import AssistantMessage, Message, UserMessage
from mcp.types import Resource, ToolAnnotations
from pydantic import AnyUrl, BaseModel, Field

Note = dict[str, Any]
ids = map(str, count(1))
notes: dict[str, Note] = {}


class Notes(BaseModel):
    notes: list[Note]


class NotesServer(FastMCP):
    async def list_resources(self) -> list[Resource]:
        return [Resource(uri=AnyUrl(f"notes://{id}"), name=note["title"]) for id, note in notes.items()]


def hints(reads: bool = False, destroys: bool = False, repeats: bool = True) -> ToolAnnotations:
    return ToolAnnotations(readOnlyHint=reads, destructiveHint=destroys, idempotentHint=repeats, openWorldHint=False)


server = NotesServer("notes")


@server.tool(title="List notes", annotations=hints(reads=True))
def notes_list() -> Notes:
    """Returns every note."""
    return Notes(notes=list(notes.values()))


@server.tool(title="Search notes", annotations=hints(reads=True))
def notes_search(query: str, limit: Annotated[int, Field(ge=1)] = 10) -> Notes:
    """Finds notes whose title, body or tags contain the query, in any case."""
    found = [n for n in notes.values() if any(query.lower() in t.lower() for t in [n["title"], n["body"], *n["tags"]])]
    return Notes(notes=found[:limit])


@server.tool(title="Create a note", annotations=hints(repeats=False))
def notes_create(title: str, body: str, tags: list[str] | None = None) -> dict[str, Any]:
    """Adds a note, and returns it with its id."""
    id = next(ids)
    return notes.setdefault(id, {"id": id, "title": title, "body": body, "tags": tags or []})


@server.tool(title="Delete a note", annotations=hints(destroys=True), structured_output=False)
def notes_delete(id: str) -> str:
    """Removes a note for good."""
    if not notes.pop(id, None):
        raise ValueError(f"There is no note {id}")
    return f"Deleted {id}"


@server.resource("notes://{id}", mime_type="text/markdown")
def note(id: str) -> str:
    return f"# {notes[id]['title']}\n\n{notes[id]['body']}"


@server.prompt(title="Review a note")
def review_note(note_id: str) -> list[Message]:
    """Asks for a critique of one note."""
    question = UserMessage("Review this note. Is it clear, and is anything missing?")
    return [question, UserMessage(note(note_id)), AssistantMessage("I will start with what the note is trying to say.")]


notes_create("Stdout is the wire", "Write only JSON-RPC messages to stdout.", ["mcp"])
notes_create("Logs go to stderr", "A host may hide stderr, but never parses it.", ["mcp"])
notes_create("Groceries", "Rice, tofu and green tea.", ["home"])
server.run()
