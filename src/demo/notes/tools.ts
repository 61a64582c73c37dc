import { isObject } from '../../wire/message.js';
import { contentsOf, uriOf } from './resources.js';
import { type Handler, INVALID_PARAMS, type Json, type Note, type NoteStep, RpcError, type State } from './state.js';

interface Tool {
  definition: Json & { name: string };
  run: Handler;
}

/** A failure that the model can read and act on. It becomes a result with `isError`, not a JSON-RPC error. */
class ToolError extends Error {}

const DEFAULT_LIMIT = 10;
const LIST_CHANGED = { method: 'notifications/resources/list_changed' };

const TEXT = { type: 'string' };
const TAGS = { type: 'array', items: TEXT };
const NOTE = object({ id: TEXT, title: TEXT, body: TEXT, tags: TAGS }, ['id', 'title', 'body', 'tags']);
const NOTES = object({ notes: { type: 'array', items: NOTE } }, ['notes']);
const READS = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false };

const TOOLS: Tool[] = [
  {
    definition: {
      name: 'notes_list',
      title: 'List notes',
      description: 'Returns every note.',
      inputSchema: object({}, []),
      outputSchema: NOTES,
      annotations: READS,
    },
    run: ({ notes }) => ({ result: data({ notes }) }),
  },
  {
    definition: {
      name: 'notes_search',
      title: 'Search notes',
      description: 'Finds notes whose title, body or tags contain the query, in any case.',
      inputSchema: object({ query: TEXT, limit: { type: 'integer', minimum: 1, default: DEFAULT_LIMIT } }, ['query']),
      outputSchema: NOTES,
      annotations: READS,
    },
    run: search,
  },
  {
    definition: {
      name: 'notes_create',
      title: 'Create a note',
      description: 'Adds a note, and returns it with its id.',
      inputSchema: object({ title: TEXT, body: TEXT, tags: TAGS }, ['title', 'body']),
      outputSchema: NOTE,
      annotations: { ...READS, readOnlyHint: false, idempotentHint: false },
    },
    run: create,
  },
  {
    definition: {
      name: 'notes_delete',
      title: 'Delete a note',
      description: 'Removes a note for good.',
      inputSchema: object({ id: TEXT }, ['id']),
      annotations: { ...READS, readOnlyHint: false, destructiveHint: true },
    },
    run: remove,
  },
];

export const listTools: Handler = () => ({ result: { tools: TOOLS.map(({ definition }) => definition) } });

export const callTool: Handler = (state, { name, arguments: args = {} }) => {
  const tool = TOOLS.find(({ definition }) => definition.name === name);
  if (!tool) throw new RpcError(INVALID_PARAMS, `Unknown tool: ${JSON.stringify(name)}`);
  if (!isObject(args)) throw new RpcError(INVALID_PARAMS, 'arguments must be an object');
  try {
    return tool.run(state, args);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { result: { content: [{ type: 'text', text: error.message }], isError: true } };
  }
};

function search({ notes }: State, args: Json): NoteStep {
  const query = textIn(args, 'query').toLowerCase();
  const limit = args.limit ?? DEFAULT_LIMIT;
  if (typeof limit !== 'number' || !Number.isInteger(limit) || limit < 1)
    throw new ToolError('limit must be a positive integer');
  const matches = ({ title, body, tags }: Note): boolean =>
    [title, body, ...tags].some((text) => text.toLowerCase().includes(query));
  const found = notes.filter(matches).slice(0, limit);
  return { result: data({ notes: found }, found) };
}

function create(state: State, args: Json): NoteStep {
  const tags = args.tags ?? [];
  if (!Array.isArray(tags) || tags.some((tag) => typeof tag !== 'string'))
    throw new ToolError('tags must be a list of strings');
  const note = { id: String(state.nextId), title: textIn(args, 'title'), body: textIn(args, 'body'), tags };
  return {
    result: data(note, [note]),
    state: { ...state, notes: [...state.notes, note], nextId: state.nextId + 1 },
    notifications: [LIST_CHANGED],
  };
}

function remove(state: State, args: Json): NoteStep {
  const id = textIn(args, 'id');
  const note = state.notes.find((candidate) => candidate.id === id);
  if (!note) throw new ToolError(`There is no note ${id}`);
  const uri = uriOf(note);
  const updated = state.subscriptions.includes(uri)
    ? [{ method: 'notifications/resources/updated', params: { uri } }]
    : [];
  return {
    result: { content: [{ type: 'text', text: `Deleted ${id}` }] },
    state: { ...state, notes: state.notes.filter((other) => other !== note) },
    notifications: [...updated, LIST_CHANGED],
  };
}

/** The data goes out as text too, for clients that do not read `structuredContent`. */
function data(structuredContent: Json, embedded: Note[] = []): Json {
  const resources = embedded.map((note) => ({ type: 'resource', resource: contentsOf(note) }));
  return { content: [{ type: 'text', text: JSON.stringify(structuredContent) }, ...resources], structuredContent };
}

function textIn(args: Json, key: string): string {
  const value = args[key];
  if (typeof value !== 'string') throw new ToolError(`${key} must be a string`);
  return value;
}

function object(properties: Json, required: string[]): Json {
  return { type: 'object', properties, required };
}
