import { REPLY, replied } from '../runs.js';

export default {
  'merged-line': [replied, `working...${REPLY}\n`, `working...\n${REPLY}\n`],
  'split-message': [replied, `${REPLY.replace('"result":', '"result":tick tock')}\n`, `tick tock\n${REPLY}\n`],
};
