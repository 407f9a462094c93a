# Chinese. See en.yaml for what each part means.
common: ""
words:
  streets: 路, 街, 大道
  firms: 公司, 有限, 医院, 集团, 汽修, 银行
  # What may follow a name of two characters, without being its third.
  after_name: 先生, 女士, 小姐, 同志, 驾驶, 的, 于, 在, 与, 和, 及, 因, 系, 是, 男, 女, 负, 无, 承担, 所有, 性别, 身份, 年龄, 电话, 受伤, 报案
