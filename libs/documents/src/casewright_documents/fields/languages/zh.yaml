# Chinese. See en.yaml for what each part means.
common: ""
words:
  streets: 路, 街, 大道
  firms: 公司, 有限, 医院, 集团, 汽修, 银行
  # What may follow a name of two characters, without being its third.
  after_name: 先生, 女士, 小姐, 同志, 驾驶, 的, 于, 在, 与, 和, 及, 因, 系, 是, 男, 女, 负, 无, 承担, 所有, 性别, 身份, 年龄, 电话, 受伤,
    报案
  not_names: 信息, 签名, 签字, 个人, 不详, 情况
  weekdays: 星, 期, 周, 一, 二, 三, 四, 五, 六, 日
  before_date: 于, 为, 自, 从
  on: 于
  until: 至, 到
  money: 元, 人, 民, 币, 小, 写, 金, 额
  incident: 事故, 碰撞, 相撞, 追尾, 被盗, 出险, 刮擦
labels:
  date: 日期
  date_and_time: 时间
  issued: 开票日期, 签发日期, 发证日期, 报告日期, 打印日期, 账单日期, 出具日期, 报价日期, 定损日期, 填表日期, 申请日期, 交易时间, 认定日期, 报案日期, 报案时间,
    制表日期
  title: 工资单, 工资条, 对账单, 账单
  pay_date: 发薪日期, 发放日期, 付款日期, 支付时间
  visit: 就诊日期, 就诊时间, 检查日期, 出院日期, 诊断日期
  incident_date: 事故时间, 事故日期, 事故发生时间, 事故发生日期, 发生时间, 出险时间, 出险日期, 损失日期
  place: 地点, 事故地点, 出险地点
  expires: 有效期至, 失效日期, 到期日
  valid: 有效期限, 有效期
  birth: 出生, 出生日期
  other_date: 入院日期, 入职日期, 缴费截止日期, 截止日期, 初次领证日期, 注册日期
  period: 账单周期, 计费周期, 账期, 期间, 起止日期, 工资月份, 月份, 所属期, 查询期间, 结算周期, 计薪周期, 所属月份
  period_start: 起始日期, 开始日期
  period_end: 结束日期, 终止日期
  tax_year: 纳税年度, 年度
  opening: 期初余额
  closing: 期末余额
  to_pay: 价税合计, 应付金额, 应缴金额, 应收金额, 实付金额, 本期应缴, 应付合计
  total_with_tax: 总计, 总金额, 费用合计, 合计金额, 定损金额, 定损合计, 维修费合计, 本月消费
  total: 合计, 总额, 小写
  subtotal: 小计, 不含税金额
  tax: 税额
  discount: 优惠, 折扣
  tendered: 现金, 实收
  change: 找零
  not_total: 应发合计, 扣款合计
  column: 项目, 数量, 单价, 摘要, 余额
  net_pay: 实发工资, 实发金额, 实发合计, 实发
  name: 姓名, 名称
  surname: 姓
  given: 名
  person: 当事人, 驾驶人, 驾驶员, 车主, 被保险人, 投保人, 患者, 客户, 户名, 员工, 申请人, 报案人, 购买方, 纳税人, 用户, 持证人, 甲方, 乙方, 客户名称
  other_person: 销售方, 开票人, 收款人, 医师, 医生, 民警, 交通警察, 证人, 单位, 收银员, 联系人
  plate: 车牌号, 车牌号码, 号牌号码, 车牌, 牌号, 车辆牌号
  vin: 车架号, 车辆识别代号
  vehicle: 车辆, 驾驶
  reference: 保单号, 保险单号, 发票号码, 账号, 卡号, 编号, 公民身份号码, 身份证号, 身份证号码, 证号, 护照号码, 工号, 户号
  other: 性别, 民族, 住址, 地址, 电话, 年龄, 国籍, 部门, 科室, 签发机关, 金额
