CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, price REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 800000)
INSERT INTO orders SELECT i, i * 7919 % 50021, 'item ' || (i * 104729 % 9973), i % 977 / 10.0 FROM n;
CREATE INDEX by_customer ON orders (customer, item);
SELECT item, sum(price) AS total FROM orders GROUP BY item ORDER BY total DESC LIMIT 3;
SELECT count(*) FROM orders a JOIN orders b USING (customer) WHERE a.price < b.price AND a.id % 4 = 0;
SELECT count(*) FROM orders WHERE item LIKE '%12%';
