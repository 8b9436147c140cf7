data: in
watch: true
model: dcn
rank: 2
hidden: [3, 2]
experts: 2
cross-layers: 1
workers: 1
servers: 1
sequence: {seen: item}
share: {next: item}
heads:
  click:
  spend: {given: click}
  seconds: {weight: 0.5}
  shelf: {classes: [top, mid, low]}
