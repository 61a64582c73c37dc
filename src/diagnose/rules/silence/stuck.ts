import { placeholderFix } from '../../../model/fields.js';
import { clip } from '../../../text/format.js';
import { placeholdersIn } from '../causes/placeholder.js';
import { editFor, fixWith } from '../rule.js';
import { authorOf } from '../wording.js';
import { because, type Detector, hangSite, lastSignOfLife, silenceRule } from './silence.js';

// Nothing in the output explains the silence, so the server's stacks are all that is left.

export const noReply = silenceRule({
  code: 'no-reply',
  meaning: 'A request got no reply. Where the runtime can tell, the report shows the line that the server is stuck on.',
  remedy:
    'Log to stderr before and after the handler to find where it stops. Check that the server reads stdin (a shell gives a job started with & none) and flushes each reply.',
  word({ silence }, { location, run, use }) {
    if (use?.isNeverFlushed)
      return {
        reason: 'its replies likely wait in a buffer',
        message: 'The line below writes to a buffer, and nothing in its file flushes that.',
        ...lastSignOfLife(silence),
      };
    const waitingOn = run.latest('stacks')?.waitingOn;
    const idle =
      waitingOn &&
      ` Its event loop is idle, and waits on ${waitingOn.length > 0 ? clip(waitingOn.join(', '), 200) : 'nothing else that Node can name'}.`;
    const tried = run.all('experiment').length > 0 ? ' Starting it again with one thing changed did not help.' : '';
    return {
      reason:
        location &&
        `it is ${location.certainty === 'likely' ? 'likely ' : ''}stuck at ${location.file.replace(/^.*[/\\]/, '')}:${location.line}`,
      message: location
        ? 'The process was alive. Asked for its stacks, it was on the line below, which never ends or takes too long.'
        : `${run.start.client === 'text' ? 'The log shows no ending' : 'The process was alive'}, and nothing shows why it did not answer.${idle ?? ''}${tried}`,
      ...lastSignOfLife(silence),
    };
  },
  fix(_facts, context) {
    if (context.use?.isNeverFlushed) return fixWith('Flush this writer after each message.', editFor(context, 'flush'));
    const placeholders = placeholdersIn({ settings: context.run.latest('settings')?.settings ?? [] });
    if (placeholders.length > 0) return `${placeholderFix(placeholders)} Then check again.`;
    if (context.run.start.client === 'text' && !context.location)
      return 'Run mcp-doctor check, which shows what it waits for. A first start may only be slow, while it downloads.';
    const { tooOld } = context.installation;
    if (tooOld && !context.location)
      return `Try a newer ${tooOld.runtime}, though nothing shows that this is why: ${tooOld.by ?? 'the package'} declares ${tooOld.needs}, and this is ${tooOld.has}.`;
    return !context.isAuthor
      ? `Check that each service in the entry can be reached, and look in the server's README for a stdio option. If both are right, send this report to ${authorOf(context)}.`
      : context.location && 'Find why this line never finishes, and give what it waits for a time limit.';
  },
});

/** A stack that shows a line is a fact, which no words in the output overrule. */
export const stuck: Detector = (silence) => [
  because(noReply, silence, {}, silence.request, {
    site: hangSite(silence),
    needsLine: true,
    explains: ['serving-http'],
  }),
  because(noReply, silence, {}, silence.request, { site: hangSite(silence), isFallback: true }),
];
