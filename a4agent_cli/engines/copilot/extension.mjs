// a4agent's Copilot extension. It forwards events to `a4agent hook`. The installer defines `A4AGENT` above this.
import { joinSession } from '@github/copilot-sdk/extension';
import { Link, guarded } from '../link.mjs';

// What Copilot may wait for, each with the call that takes its answer, if we give one.
const REQUESTS = new Map([
  ['permission', (rpc, answer) => rpc.permissions.handlePendingPermissionRequest(answer)],
  ['elicitation', (rpc, answer) => rpc.ui.handlePendingElicitation(answer)],
  ['user_input', (rpc, answer) => rpc.ui.handlePendingUserInput(answer)],
  ['exit_plan_mode', (rpc, answer) => rpc.ui.handlePendingExitPlanMode(answer)],
  ['auto_mode_switch', undefined],
  ['session_limits_exhausted', undefined],
]);

const openRequests = new Map(); // by id: what ends its hook
let session;
let lastMessage;
let error;

const link = new Link(A4AGENT, {
  describe: () => ({
    sessionId: process.env.SESSION_ID,
    cwd: process.cwd(),
    workspace: session?.workspacePath,
    extensionPid: process.pid,
    pid: process.ppid,
  }),
  reply: (prompt) => session.send({ prompt, mode: 'immediate' }),
  stop: () => session.abort(),
});

async function ask(subject, event) {
  const { requestId } = event.data;
  const settled = new AbortController();
  openRequests.set(requestId, settled);
  const answer = await link.ask('permission', { event, lastMessage }, settled.signal);
  if (answer) await REQUESTS.get(subject)(session.rpc, { requestId, ...answer });
}

function settle(requestId) {
  openRequests.get(requestId)?.abort();
  openRequests.delete(requestId);
}

async function observe(event) {
  const { type, data, agentId: subagent } = event;
  const [subject, step] = type.split('.');
  if (REQUESTS.has(subject) && step === 'requested') {
    await ask(subject, event);
  } else if (REQUESTS.has(subject) && step === 'completed') {
    settle(data.requestId);
    if (!openRequests.size) link.turnWentOn();
  } else if (subagent) {
    return;
  } else if (type === 'user.message') {
    lastMessage = undefined;
    error = undefined;
    link.turnStarted({ event: { type, data: { content: data.content, source: data.source } } });
  } else if (type === 'assistant.message') {
    lastMessage = data.content || lastMessage;
    error = undefined; // it was overcome
  } else if (type === 'session.error') {
    error = data.message;
  } else if (type === 'session.idle') {
    [...openRequests.keys()].forEach(settle);
    link.turnEnded({ event, lastMessage, error });
  }
}

// From here on our hooks keep quiet in this session, for as long as this process lives.
await link.ask('activity', { isJoining: true });
// This handler answers nothing. Having one makes Copilot ask the user whether we may.
session = await joinSession({ onPermissionRequest: () => ({ kind: 'no-result' }) });
session.on(guarded(observe));
