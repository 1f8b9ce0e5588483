/** Computes a value when it is first asked for, and keeps it. */
export function lazy<Value>(compute: () => Value): () => Value {
  let held: { value: Value } | undefined;
  return () => {
    held ??= { value: compute() };
    return held.value;
  };
}

/** The same for each key. */
export function lazyByKey<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const held = new Map<Key, Value>();
  return (key) => {
    if (!held.has(key)) held.set(key, compute(key));
    return held.get(key) as Value;
  };
}

/** The same for the latest key alone. */
export function lastOnly<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  let held: { key: Key; value: Value } | undefined;
  return (key) => {
    if (!held || held.key !== key) held = { key, value: compute(key) };
    return held.value;
  };
}
