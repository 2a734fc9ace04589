import { amount } from './amount.ts';
import { optional, setting } from './declare.ts';
import { duration } from './duration.ts';
import { integer } from './value-types.ts';

const pods = integer(1, 10_000);
const wait = duration('0s', '1h', { wholeSeconds: true });

export const stepSettings = {
  stepUpThreshold: optional(
    'step-up-threshold',
    amount(0),
    'The step policy adds pods when the value per pod is above this.',
  ),
  stepUpPods: setting('step-up-pods', pods, '1', 'The pods that one step adds.'),
  stepUpAfterMs: setting('step-up-after', wait, '0s', 'How long the value must stay above the threshold.'),
  stepUpCooldownMs: setting('step-up-cooldown', wait, '15s', 'The shortest time between two steps up.'),
  stepDownThreshold: optional(
    'step-down-threshold',
    amount(0),
    'The step policy removes pods when the value per pod is below this.',
  ),
  stepDownPods: setting('step-down-pods', pods, '1', 'The pods that one step removes.'),
  stepDownAfterMs: setting(
    'step-down-after',
    wait,
    '30s',
    'How long the value must stay below the threshold.',
  ),
  stepDownCooldownMs: setting(
    'step-down-cooldown',
    wait,
    '60s',
    'The shortest time between two steps down. It never delays a step up.',
  ),
};
