import { messageOf } from '@tidegate/shared/errors';
import type { Logger } from '@tidegate/shared/log';
import type { WebSocket } from 'ws';

/** A frame that cannot be read or acted on is logged and skipped: it must not stop a process that carries requests. */
export function onJson<Message>(socket: WebSocket, log: Logger, handle: (message: Message) => void): void {
  socket.on('message', (frame: Buffer) => {
    try {
      handle(JSON.parse(frame.toString()) as Message);
    } catch (error) {
      log.warn({ cause: messageOf(error) }, 'ignored a malformed message');
    }
  });
}
