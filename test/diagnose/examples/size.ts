import { replied } from '../runs.js';

const ofMebibytes = (size) => replied({ id: 1, result: { content: [{ type: 'text', text: 'x'.repeat(size << 20) }] } });

export default { 'oversized-message': [ofMebibytes, 10, 9] };
