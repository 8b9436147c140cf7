watch: true
model: dcn
rank: 2
hidden: [4]
workers: 1
servers: 1
categorical: [slot]
ignore: [colour]
