import {
  type Handler,
  INVALID_PARAMS,
  type Json,
  type Note,
  RESOURCE_NOT_FOUND,
  RpcError,
  type State,
} from './state.js';

const MIME_TYPE = 'text/markdown';

export function uriOf({ id }: Note): string {
  return `notes://${id}`;
}

export function contentsOf(note: Note): Json {
  return { uri: uriOf(note), mimeType: MIME_TYPE, text: `# ${note.title}\n\n${note.body}` };
}

export const listResources: Handler = ({ notes }) => ({
  result: { resources: notes.map((note) => ({ uri: uriOf(note), name: note.title, mimeType: MIME_TYPE })) },
});

export const listTemplates: Handler = () => ({
  result: { resourceTemplates: [{ uriTemplate: 'notes://{id}', name: 'note', mimeType: MIME_TYPE }] },
});

export const readResource: Handler = (state, params) => ({
  result: { contents: [contentsOf(noteAt(state, params))] },
});

export const subscribe: Handler = (state, params) => ({
  result: {},
  state: { ...state, subscriptions: [...new Set([...state.subscriptions, uriOf(noteAt(state, params))])] },
});

export const unsubscribe: Handler = (state, params) => {
  const uri = uriIn(params);
  return { result: {}, state: { ...state, subscriptions: state.subscriptions.filter((other) => other !== uri) } };
};

function noteAt({ notes }: State, params: Json): Note {
  const uri = uriIn(params);
  const note = notes.find((candidate) => uriOf(candidate) === uri);
  if (!note) throw new RpcError(RESOURCE_NOT_FOUND, `Resource not found: ${uri}`);
  return note;
}

function uriIn({ uri }: Json): string {
  if (typeof uri !== 'string') throw new RpcError(INVALID_PARAMS, 'uri must be a string');
  return uri;
}
