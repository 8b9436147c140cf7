watch: true
model: two-tower
item-columns: [shelf]
rank: 4
workers: 1
servers: 1
half-precision: true
