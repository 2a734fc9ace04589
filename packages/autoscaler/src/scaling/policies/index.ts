import { isRequestMetric, type MetricName, type PolicyName, type Settings } from '@tidegate/shared/settings';
import type { Policy, PolicyConfig } from '../policy.ts';
import { AdaptivePolicy } from './adaptive/policy.ts';
import { KnativePolicy } from './knative/policy.ts';
import { StandardPolicy } from './standard.ts';
import { StepPolicy } from './step.ts';

const POLICY_CLASSES: Record<PolicyName, new (config: PolicyConfig) => Policy> = {
  standard: StandardPolicy,
  knative: KnativePolicy,
  adaptive: AdaptivePolicy,
  step: StepPolicy,
};

export function createPolicy(name: PolicyName, config: PolicyConfig): Policy {
  return new POLICY_CLASSES[name](config);
}

/** Thresholds belong to the main metric, and `adaptive` reasons about requests. Other metrics follow `standard`. */
export function policyFor(metric: MetricName, { policy, metric: main }: Settings): PolicyName {
  if (policy === 'knative') return policy;
  return metric !== main || (policy === 'adaptive' && !isRequestMetric(metric)) ? 'standard' : policy;
}
