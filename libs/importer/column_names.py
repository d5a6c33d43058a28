"""What the columns are called in the files that users have. The earlier name wins."""

from typing import NamedTuple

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

NAMES: dict[str, Names] = {
    "articles": {
        "id": "article id, 文章id, 文章编号, 编号",
        "title": "article title, question, subject, name, 标题, 文章标题, 问题",
        "body": "article body, content, answer, text, description, 正文, 内容, 答案, 回答",
        "url": "link, permalink, 链接, 网址",
        "intents": "intent, 意图",
        "draft": "草稿",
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
        "id": "order id, order number, order no, order, 订单号, 订单编号, 订单id, 编号",
        "customer_id": _CUSTOMER,
        "items": "item, item name, product name, product, products, line items, lineitem name, "
        "sku, 商品名称, 商品标题, 商品, 产品名称, 产品, 宝贝标题",
        "total": "order total, grand total, order amount, total amount, amount paid, "
        "买家实际支付金额, 订单金额, 订单总额, 总金额",
        "amount": "total, total price, 实付金额, 实付款, 金额, 总价, 合计",
        "line_total": "line amount, item total, 小计",
        "price": "unit price, item price, lineitem price, 单价, 价格",
        "quantity": "qty, lineitem quantity, 数量, 购买数量",
        "currency": "currency code, 币种, 货币",
        "status": "order status, financial status, 订单状态, 状态",
        "ordered_at": "order date, ordered, ordered on, date ordered, purchase date, created at, "
        "created, date, 下单时间, 下单日期, 订单日期, 订单创建时间, 创建时间, 购买日期, 日期",
        "delivered_at": "delivery date, delivered, delivered on, date delivered, "
        "签收时间, 签收日期, 送达时间, 送达日期, 收货时间, 收货日期, 确认收货时间",
    },
}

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
    # Shopify's Id column is internal. Customers know the order by its Name.
    Export("lineitem name, name", {"id": "name", "total": "total"}),
)
