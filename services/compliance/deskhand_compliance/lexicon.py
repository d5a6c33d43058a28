"""The words that a writer may change without changing what is said. It is model-written."""

NEUTRAL = """
a an the this that these those it its they them their there here i me my we us our you your yourself
is are am be been being was were do does did have has had will would can could should must s t ll re
ve d m to of in on at by for from with into onto as about via and or but so then if when once
whenever while where which who what how than also too just simply please kindly first firstly next
finally lastly now still again already however otherwise instead both each up out back over down get
go make take give let try use need want able sure follow step way case thing one some such well
following unfortunately note remember recommend suggest advise start begin long time own itself
either visit head navigate any afterwards happen goes going went gone got made took taken gave given
between
请 您 你 我们 我 的 地 得 了 着 吗 呢 吧 啊 哦 是 在 到 至 和 与 及 以及 或 或者 并 并且 且 而 但
但是 不过 也 还 就 都 均 再 然后 接着 随后 首先 先 其次 最后 将 把 被 会 可 可以 能 能够 即可 即 要
需 需要 应 如 如果 若 假如 时 的话 对 对于 从 自 向 给 为 以 用 使用 通过 进行 操作 尝试 试 一下 下
这 这个 该 此 其 它 个 中 里 上 来 去 有 仍 仍然 依然 还是 建议 麻烦 记得 注意 另外 此外 同时 则 便
等 好 已 已经 按照 按 步骤 以下 如下 方法 情况 出现 遇到 前往 只需 只要 所 之 一 由 让 做 起 重新
一次 部分 款 台 根据 一直 等待 等候 访问 进入 时候 即使 直接 享有 正常 是否 相应 具体 目前 当前 本
"""

COURTESY = """
hello hi hey dear good morning afternoon evening day great nice thank thanks welcome sorry apologise
apologize apology apologies inconvenience trouble frustration frustrating patience understand
understanding appreciate hear hope glad happy pleasure help helpful assist assistance support
service customer team desk regards best kind warm sincerely cheers wish write writing contact reach
touch reply respond message email know ask question concern issue problem matter more further
anything else other additional much very really truly cause experience face article full guide
information detail details read see find below similar work fix solve resolve persist continue
remain troubleshoot link few luck
wonderful lovely confusion unclear attention look_forward good_news no_problem
您好 你好 亲 亲爱 尊敬 客户 用户 顾客 感谢 谢谢 多谢 来信 联系 咨询 反馈 抱歉 对不起 非常 很 十分
深表 歉意 带来 造成 困扰 理解 心情 耐心 支持 希望 帮助 帮 协助 解决 问题 疑问 其他 任何 更多 进一步
随时 欢迎 回复 消息 邮件 告诉 告知 祝 祝好 愉快 生活 顺利 此致 敬礼 客服 团队 内容 来自 文章 完整
详情 详细 信息 参考 参见 查看 类似 曾 以上 这些 关于 听到 得知 高兴 乐意 服务 排查 说明 详见 处理
有所 敬请 谅解 竭诚 不好的体验 不清楚的地方 再次
"""

OUTCOMES = "fix work 解决 处理"
"""They are courtesy only as a hope or a condition."""

IDIOMS = """
feel_free do_not_hesitate don't_hesitate do_not_forget_to don't_forget_to no_worries don't_worry
make_sure be_sure in_order_to as_well as_soon_as after_that at_that_point in_the_full_article
不便 不客气 别担心 不用担心 别忘了 不要忘记 不妨 不好意思 无论 未来 特别 分别 识别
"""
"""They say nothing, though their words would."""

NEGATIONS = """
not no never cannot can't won't don't doesn't didn't isn't aren't wasn't hasn't haven't shouldn't
mustn't couldn't wouldn't without none nothing neither nor unable avoid closed hide hiding omit
except exclude excluding leave_out leaving_out
不 没 没有 未 无 无法 无需 勿 切勿 别 不要 不能 不可 不会 禁止 不得 避免 休息 遮住 隐藏 除外 不含
"""

SETBACKS = "fail missing offline persist stop refuse lost overdue 失败 异常 脱机 停用 丢"
"""A negation is a fair way to say these: "fails" and "does not work"."""

TIMES = "before after within 前 后 内"

PIVOTS = """
enable disable at_least at_most only always all every free immediately close unplug plug newest
oldest old new same another higher lower yes
关闭 打开 超过 至少 最多 只 所有 免费 立即 旧 新 同
"""
"""One of these turns a statement round, so it must be in the very sentence that backs it."""

SYNONYMS = """
choose chose chosen select pick click tap hit
open access
enable turn_on switch_on power_on
disable turn_off switch_off power_off
unplug disconnect
plug connect attach join reconnect
restart reboot
remove delete erase wipe
enter type input fill provide
check verify confirm ensure look review inspect assess
see view show display list find
hold held press push
put place set
send sent ship post mail dispatch share
arrive reach receive come
buy bought purchase
pay paid payment
request apply ask
fix repair solve resolve correct
problem issue fault trouble
change edit modify
reply respond answer write tell let_us_know send_us
newest latest most_recent
immediately right_away straight_away at_once instantly
within inside
at_most up_to maximum no_more_than
at_least minimum no_less_than
free no_charge no_cost free_of_charge
parcel package
shop store
app application program software
item product goods
computer pc
sign_in log_in login
sign_out log_out
licence license
beside next_to near close_to nearby
flash blink
wait allow
install download
stay remain keep kept
move transfer
后 之后 以后
停用 停止使用
quit exit
finish complete
collect pick_up
another other different
all every
money funds
approve approval
deliver delivery
打开 开启 启用
关闭 关掉 关上
选择 点击 点选 选 点 勾选 选中
删除 移除 删掉 清除 清空 清理
输入 填写 填入 填
查看 查询 检查 查 确认 确保 核实 看
重启 重新启动
拔掉 拔下 拔出 拔
长按 按住
放回 放入 放进 放
退回 退还 返还 返回
送达 送到 到达
付款 支付
购买 买
维修 修理
修改 更改 改
申请 提交
门店 店里 实体店
软件 应用 程序
电脑 计算机
账号 账户 帐号
立即 马上 立刻
内 以内 之内
前 之前 以前
至少 最少 不少于 不低于
最多 至多 不超过
只 仅 只有
所有 全部
免费 不收费 不收费用 全免
靠近 贴近
连 连接
直到 直至
回复 告诉 告知 提供
包裹 快递
报错 错误
设置 设为 设成
"""
"""A line's words count as its first. An underscore joins the words of a phrase."""

UNITS = """
workday working_day business_day 个工作日 工作日
second sec 秒钟 秒
minute min 分钟
hour 个小时 小时
day 天
week 个星期 周
month 个月
year 年
% percent
$ dollar usd 美元
¥ yuan cny rmb 元 块钱
€ euro eur 欧元
£ pound gbp 英镑
gb
mb
tb
ghz
"""

NUMERALS = "zero one two three four five six seven eight nine ten eleven twelve"
NUMERALS_ZH = "零 一 二 三 四 五 六 七 八 九 十 十一 十二"

DATES = """
monday tuesday wednesday thursday friday saturday sunday january february april june july august
september october november december today tomorrow tonight yesterday
周一 周二 周三 周四 周五 周六 周日 今天 明天 后天 昨天 当天
"""
