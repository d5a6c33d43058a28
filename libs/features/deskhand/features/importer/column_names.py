"""The names that columns have in users' files. The earlier name wins."""

from typing import NamedTuple

from deskhand.features.importer.name_words import FILLER, NameVocabulary

Names = dict[str, str]
"""For each field, its other names, with commas between them."""

_CUSTOMER = (
    "contact id, requester id, reporter id, user id, buyer id, customer email, requester email, "
    "email, customer, requester, reporter, 客户id, 客户编号, 用户id, 会员id, 买家id, 买家会员名, "
    "买家账号, 邮箱, 客户, 报告人"
)
_INTENT = (
    "category, label, topic, custom field request type, request type, type, ticket type, "
    "issue type, 意图, 分类, 类别, 问题分类, 问题类型, 工单类型, 类型"
)
_ARTICLES = "article, article ids, article id, 文章, 文章编号, 文章id"
_QUESTION: Names = {
    "id": "ticket id, issue key, ticket number, ticket no, case id, case number, "
    "工单id, 工单编号, 工单号, 问题关键字, 编号",
    "subject": "ticket subject, summary, title, 主题, 标题, 工单标题, 概要, 摘要",
    "body": "description text, description, ticket description, message, question, text, content, "
    "query, 问题描述, 描述, 工单内容, 问题内容, 内容, 正文, 问题",
}

ACCESS_FIELDS = ("audience", "internal", "public", "draft")
"""`--map` can give an article's column one of these names. `audience.py` reads them."""

NAMES: dict[str, Names] = {
    "articles": {
        "id": "article id, 文章id, 文章编号, 编号",
        "title": "article title, question, subject, name, 标题, 文章标题, 问题",
        "body": "article body, content, answer, text, description, 正文, 内容, 答案, 回答",
        "url": "link, permalink, public url, 链接, 网址",
        "intents": "intent, 意图",
        **dict.fromkeys(ACCESS_FIELDS, ""),
    },
    "history": _QUESTION
    | {
        "intent": _INTENT,
        "out_of_scope": "",
        "articles": _ARTICLES,
        "resolution": "solution, answer, reply, response, resolution notes, "
        "解决方案, 处理结果, 答案, 回复, 客服回复",
        "held": "",
        "customer_id": _CUSTOMER,
        "comments": "",
    },
    "cases": _QUESTION
    | {
        "expect": "",
        "intent": f"expect intent, expected intent, {_INTENT}",
        "articles": f"expect articles, expected articles, {_ARTICLES}",
        "similar": "expect similar",
        "customer_id": _CUSTOMER,
        "written_at": "created at, created time, created, date, 创建时间, 创建日期, 日期",
    },
    "orders": {
        "id": "order id, order, 编号",
        "customer_id": _CUSTOMER,
        "items": "item name, item, sku",
        "total": "order total, grand total, order amount, total amount, order total amount, "
        "amount paid, total paid, 买家实际支付金额, order total price, order price",
        "amount": "实付金额, 实付款, total, total price, amount",
        "line_total": "line total, line amount, item total, item amount, item total price, 小计",
        "price": "unit price, item price, item unit price, unit amount, item unit amount, price",
        "quantity": "quantity, item quantity, line quantity, ordered quantity, "
        "ordered item quantity, count",
        "total_quantity": "total quantity, total item quantity, item count, "
        "item total count, total item",
        "currency": "currency, currency code",
        "status": "order status, financial status, status",
        "ordered_at": "order date, ordered, ordered date, order created date, order ordered date, "
        "order time, ordered time, created date, created time, created, date",
        "delivered_at": "actual delivered date, actual delivery date, delivered date, "
        "delivery date, delivered time, delivered, actual delivery",
    },
}

ORDER_WORDS = NameVocabulary(
    {
        "order": "order 订单",
        "ordered": "ordered purchase purchased bought placed sold 下单 购买 订购",
        "created": "created creation 创建",
        "id": "id no number nr num # 号 编号",
        "item": "item items product products goods lineitem 商品 产品 宝贝 货品",
        "line": "line",
        "name": "name names title 名称 标题",
        "quantity": "quantity quantities qty qnty units pcs pieces numberof noof numof "
        "数量 件数 个数",
        "count": "count",
        "unit": "unit each perunit peritem",
        "price": "price 价格",
        "amount": "amount amt value 金额",
        "total": "total 总 合计",
        "paid": "paid",
        "currency": "currency 币种 货币",
        "status": "status 状态",
        "delivered": "delivered received arrived signed 签收 送达 收货 到货 妥投 确认收货",
        "delivery": "delivery arrival",
        "shipped": "shipped fulfilled fulfillment fulfilment shipping 发货 物流",
        "date": "date dt at on datetime timestamp ts 日期 时间",
        "time": "time",
        "actual": "actual 实际",
        "expected": "expected estimated est eta promised planned scheduled requested due target "
        "预计 预期 预估 计划 期望 承诺",
        "refunded": "refund refunded refundable returned cancelled canceled 退款 退货 取消",
        "stock": "stock inventory available remaining fulfillable 库存",
        FILLER: "the of utc gmt local 的",
    },
    compounds={"单价": "unit price", "总价": "total price", "总额": "total amount"},
)
"""An order's column matches a name above if their words mean the same, in any order."""

OTHER_NUMBERS = NameVocabulary(
    {
        "other": "id code zip postcode size weight kg grams length width height age rating stars "
        "score points priority rank tier level version index row position zone floor store "
        "warehouse customer payment payments instalments installments parcel parcels shipments "
        "attempts day days week weeks month months year years tax vat discount fee fees cost "
        "shipping postage percent rate subtotal "
        "序号 行号 代码 尺码 尺寸 重量 年龄 评分 积分 等级 优先级 仓库 期数 次数 包裹 天数 "
        "税 折扣 优惠 运费 邮费"
    }
)
"""What small numbers in an order may be, other than quantities. Any other name is asked about."""

NOT_BY_OWN_NAME = {"comments", "total"}
"""A column called Comments may be anybody's words, and one called Total may be a line's."""

NEEDED: dict[str, list[tuple[str, ...]]] = {
    "articles": [("title",), ("body",)],
    "history": [("body",)],
    "cases": [("body",), ("intent", "articles", "similar", "expect")],
    "orders": [
        ("customer_id",),
        ("items",),
        ("amount", "total", "line_total", "price"),
        ("status",),
        ("ordered_at",),
    ],
}
"""A file needs a column for one field of each group."""


class Export(NamedTuple):
    """A product's export, known by having all the columns in `signature`."""

    signature: str
    names: Names
    """In place of the usual names of these fields."""
    without_body: str = ""
    """What to say if the tickets' text is missing."""


EXPORTS = (
    # Jira's Resolution column holds a state, such as Done.
    Export("issue key", {"comments": "comment", "resolution": "solution"}),
    Export("问题关键字", {"comments": "评论, 注释, 备注"}),
    Export("comments, requester id", {"comments": "comments"}),
    Export(
        "via, requester",
        {},
        "This is a Zendesk CSV export, which leaves out the tickets' text. "
        "Import Zendesk's JSON export instead.",
    ),
    # Zendesk's url is the address of its API.
    Export("html url", {"url": "html url"}),
    # Shopify's Id column is internal. Customers know the order by its Name.
    Export("lineitem name, name", {"id": "name", "total": "total"}),
)
