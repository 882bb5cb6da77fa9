// a4agent's pi extension. It forwards events to `a4agent hook`. The installer defines `A4AGENT` above this.
import { Link, guarded } from '../link.mjs';

export default function (pi) {
  let context; // of the latest event
  let typed;
  let lastMessage;

  const link = new Link(A4AGENT, {
    describe: () => ({
      sessionId: context.sessionManager.getSessionId(),
      cwd: context.cwd,
      hasUI: context.hasUI,
      name: pi.getSessionName(),
      firstMessage: context.sessionManager.getEntries().find(({ message }) => message?.role === 'user')?.message,
      flags: process.argv.filter((word) => word.startsWith('-')).map((word) => word.split('=')[0]),
      pid: process.pid,
    }),
    reply: (text) => pi.sendUserMessage(text, { deliverAs: 'steer' }),
    stop: () => context.abort(),
  });

  function on(type, listener) {
    pi.on(type, guarded((event, eventContext) => {
      context = eventContext;
      return listener(event);
    }));
  }

  on('input', (event) => {
    typed = event.source === 'extension' ? undefined : event.text;
  });

  on('agent_start', () => {
    lastMessage = undefined;
    if (context.hasUI) link.turnStarted({ typed });
  });

  on('agent_end', (event) => {
    lastMessage = event.messages.findLast((message) => message.role === 'assistant');
  });

  // This is the real ending: it comes after any retry.
  on('agent_settled', async (event) => {
    if (context.hasUI) link.turnEnded({ event, lastMessage });
    else await link.ask('stop', { event, lastMessage }); // pi is about to exit
  });

  // Outside a turn, a dialog is one that the user has just opened.
  on('ui_prompt_start', (event) => {
    if (!context.isIdle()) link.ask('question', { event });
  });

  on('ui_prompt_end', () => link.turnWentOn());

  // Also before a reload, after which this copy could no longer deliver a reply.
  on('session_shutdown', () => context.hasUI && link.ask('activity', { closes: true }));
}
