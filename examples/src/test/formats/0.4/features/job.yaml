watch: true
format: csv
id: id
time: time
label-window: 1m
features:
  item_rate: {rate: click, by: item, half-life: 1h}
  seen: {count: rows, by: [user, item], half-life: 10m}
  liked: {last: 2, of: item, by: user, where: click}
