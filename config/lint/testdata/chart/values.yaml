alpha:
  flag: true
  count: 2
  text: a
  items: [a]
  spare: null
  inner:
    text: b
beta:
  text: c
  inner:
    spare: null
    count: 1
spare: null
