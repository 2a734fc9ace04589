import { isDeepStrictEqual } from 'node:util';
import type { KubernetesObject, V1Deployment, V1Service } from '@kubernetes/client-node';
import type { Layer, Settings } from '@tidegate/shared/settings';
import { isOptedIn, readSettings, settingAnnotations } from '../annotations.ts';
import { planPorts } from '../service-ports.ts';

export interface Verdict {
  errors: string[];
  warnings: string[];
}

/** Checks the annotations of a Service, Deployment or StatefulSet. `previous` is the object before an update. */
export function validate(
  object: KubernetesObject,
  previous: KubernetesObject | null,
  defaults: Layer,
): Verdict {
  const warnings = misplacedAnnotations(object);
  if (!isOptedIn(object.metadata)) return { errors: [], warnings };
  const result = readSettings(object.metadata, defaults);
  warnings.push(...result.warnings.map(({ message }) => message));
  if (result.ok)
    return { errors: [], warnings: [...warnings, ...reasonsNotToScale(object, result.settings)] };

  // A bad value that got in earlier must not block other changes, such as the removal of a finalizer.
  const annotationsOf = ({ metadata }: KubernetesObject): unknown => new Map(settingAnnotations(metadata));
  return previous && isDeepStrictEqual(annotationsOf(object), annotationsOf(previous))
    ? { errors: [], warnings: [...warnings, ...result.errors] }
    : { errors: result.errors, warnings };
}

function reasonsNotToScale(object: KubernetesObject, settings: Settings): string[] {
  if (object.kind !== 'Service') return [];
  const plan = planPorts(object as V1Service, settings);
  return plan.ok ? [] : [`Tidegate will not scale this Service: ${plan.declined.message}`];
}

/** Knative reads its annotations from the pod template, so people who come from it put them there. */
function misplacedAnnotations(object: KubernetesObject): string[] {
  const { metadata } = (object as V1Deployment).spec?.template ?? {};
  return isOptedIn(metadata)
    ? [
        "autoscaling annotations have no effect on a pod template: put them on the Service, or on a worker's own metadata",
      ]
    : [];
}
