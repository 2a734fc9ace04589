// Takes tasks from the queue `tasks`, holds them until the file GATE exists, and copies each to `done`.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'amqplib';

const channel = await (await connect(process.env.AMQP_URL)).createChannel();
await channel.prefetch(5);
await channel.consume('tasks', (task) => void work(task));

async function work(task) {
  while (!existsSync(process.env.GATE)) await sleep(200);
  await sleep(20);
  channel.sendToQueue('done', task.content);
  channel.ack(task);
}
