/** For each key below `keys` that has any, its rows in their order. */
export function groupRows(
  rows: Uint32Array,
  key: ArrayLike<number>,
  keys: number,
): [number, Uint32Array][] {
  const next = new Uint32Array(keys + 1);
  for (let index = 0; index < rows.length; index++) next[key[rows[index]] + 1]++;
  for (let id = 1; id <= keys; id++) next[id] += next[id - 1];
  const grouped = new Uint32Array(rows.length);
  const groups: [number, Uint32Array][] = [];
  for (let id = 0; id < keys; id++) {
    if (next[id + 1] > next[id]) groups.push([id, grouped.subarray(next[id], next[id + 1])]);
  }
  for (let index = 0; index < rows.length; index++) grouped[next[key[rows[index]]]++] = rows[index];
  return groups;
}
