// Compiled JavaScript, the engine's own C++, and its collector.
function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

function countPrimes(limit) {
  const composite = new Uint8Array(limit);
  let count = 0;
  for (let i = 2; i < limit; i++) {
    if (composite[i]) continue;
    count++;
    for (let j = i * 2; j < limit; j += i) composite[j] = 1;
  }
  return count;
}

function roundTrip(count) {
  const rows = Array.from({ length: count }, (_, id) => ({ id, name: `row ${id}` }));
  return JSON.parse(JSON.stringify(rows)).length;
}

let total = 0;
for (let round = 0; round < 100; round++) {
  total += fibonacci(30) + countPrimes(1_000_000) + roundTrip(20_000);
}
console.log(total);
