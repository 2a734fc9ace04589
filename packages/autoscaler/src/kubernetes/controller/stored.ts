// What the controller keeps in the cluster, so that a new leader or `tidegate release` can carry on.
// Within a version, fields are only added.
import Type, { type Static, type TSchema } from 'typebox';
import Value from 'typebox/value';
import { STATE_PREFIX } from '../names.ts';

/** On a Service or a worker, from adoption until release. */
export const STATE_ANNOTATION = `${STATE_PREFIX}state`;
/** On a workload, from a restart until every pod has its sidecar. */
export const RESTART_ANNOTATION = `${STATE_PREFIX}restart`;
/** In a pod template. Changing it is what restarts the pods. */
export const RESTARTED_AT_ANNOTATION = `${STATE_PREFIX}restarted-at`;

const version = Type.Literal(1);
const port = Type.Integer({ minimum: 1, maximum: 65_535 });

export const OwnerState = Type.Object({
  version,
  /** The last setting annotations that were valid. */
  annotations: Type.Record(Type.String(), Type.String()),
  /** As `KIND/NAME`. */
  workload: Type.Optional(Type.String()),
  /** By Service port number: the `targetPort` that the user wrote, and the name that took its place. */
  targetPorts: Type.Record(Type.String(), Type.Object({ original: port, name: Type.String() })),
});
export type OwnerState = Static<typeof OwnerState>;

export const RestartRecord = Type.Object({
  version,
  /** The target ports that the new pods' sidecars should cover. */
  ports: Type.Array(Type.String()),
});
export type RestartRecord = Static<typeof RestartRecord>;

export const PortTable = Type.Object({
  version,
  /** By Service key, then by the name of the Service port. */
  assigned: Type.Record(Type.String(), Type.Record(Type.String(), port)),
  /** When each resting port was freed, in Unix milliseconds. */
  freedAtMs: Type.Record(Type.String(), Type.Number()),
});
export type PortTable = Static<typeof PortTable>;

/** Undefined if the text is absent or damaged. Everything stored can be worked out again without it. */
export function parseStored<Schema extends TSchema>(
  schema: Schema,
  text: string | undefined,
): Static<Schema> | undefined {
  if (text === undefined) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return Value.Check(schema, value) ? (value as Static<Schema>) : undefined;
  } catch {
    return undefined;
  }
}
