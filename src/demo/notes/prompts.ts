import { textAt } from '../../wire/message.js';
import { contentsOf } from './resources.js';
import { type Handler, INVALID_PARAMS, RpcError } from './state.js';

const REVIEW_NOTE = {
  name: 'review_note',
  title: 'Review a note',
  description: 'Asks for a critique of one note.',
  arguments: [{ name: 'note_id', description: 'The id of the note', required: true }],
};

export const listPrompts: Handler = () => ({ result: { prompts: [REVIEW_NOTE] } });

export const getPrompt: Handler = ({ notes }, params) => {
  if (params.name !== REVIEW_NOTE.name)
    throw new RpcError(INVALID_PARAMS, `Unknown prompt: ${JSON.stringify(params.name)}`);
  const note = notes.find(({ id }) => id === textAt(params, 'arguments', 'note_id'));
  if (!note) throw new RpcError(INVALID_PARAMS, 'note_id must be the id of a note');
  const messages = [
    { role: 'user', content: { type: 'text', text: 'Review this note. Is it clear, and is anything missing?' } },
    { role: 'user', content: { type: 'resource', resource: contentsOf(note) } },
    { role: 'assistant', content: { type: 'text', text: 'I will start with what the note is trying to say.' } },
  ];
  return { result: { description: `A review of "${note.title}"`, messages } };
};
