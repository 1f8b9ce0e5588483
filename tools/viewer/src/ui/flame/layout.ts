import { lineage, type TreeNode } from "../../model/tree";

const NARROWEST_BOX = 0.4;

export interface Box {
  node: TreeNode;
  x: number;
  width: number;
}

export interface Layout {
  /** The boxes of each depth, from the left. */
  rows: Box[][];
  /** Whether there are deeper rows than were asked for. */
  cut: boolean;
}

/** Lays out what can be seen of `focus` across `width`, down to `maxDepth`, by one side's totals. */
export function layOut(focus: TreeNode, side: number, width: number, maxDepth: number): Layout {
  const rows = lineage(focus).map((node) => [{ node, x: 0, width }]);
  const scale = width / focus.sides[side].weight;
  while (rows.length <= maxDepth) {
    const row: Box[] = [];
    for (const parent of rows[rows.length - 1]) {
      let { x } = parent;
      for (const node of parent.node.children()) {
        const childWidth = node.sides[side].weight * scale;
        if (childWidth >= NARROWEST_BOX) row.push({ node, x, width: childWidth });
        x += childWidth;
      }
    }
    if (row.length === 0) return { rows, cut: false };
    rows.push(row);
  }
  return { rows, cut: true };
}

export function boxAt({ rows }: Layout, depth: number, x: number): Box | undefined {
  return rows[depth]?.find((box) => x >= box.x && x < box.x + Math.max(1, box.width));
}

/** The box `step` places along the row of `node`. */
export function neighbour({ rows }: Layout, node: TreeNode, step: number): TreeNode | undefined {
  const row = rows[node.depth] ?? [];
  return row[row.findIndex((box) => box.node === node) + step]?.node;
}

export function heaviestChild(node: TreeNode, side: number): TreeNode | undefined {
  let heaviest: TreeNode | undefined;
  for (const child of node.children()) {
    if (child.sides[side].weight > (heaviest?.sides[side].weight ?? 0)) heaviest = child;
  }
  return heaviest;
}
