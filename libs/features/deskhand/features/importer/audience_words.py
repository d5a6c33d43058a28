"""The words in which files say who may read an article, and whether it is published."""

from deskhand.features.importer.name_words import FILLER, NameVocabulary

WORDS = NameVocabulary(
    {
        # Who may read
        "internal": "internal internally intern private confidential restricted restrict secret "
        "sensitive classified protected gated intranet inhouse backoffice nda nonpublic "
        "内部 對內 內部 对内 内网 私有 私密 私人 保密 机密 機密 秘密 涉密 敏感 受限 加密",
        "staff": "staff agent agents employee employees admin admins administrator administrators "
        "team teams manager managers supervisor supervisors operator operators reviewer reviewers "
        "member members signedin loggedin login signin auth authenticated authentication "
        "员工 員工 职员 客服 坐席 座席 管理员 团队 主管 全员 成员 会员 登录 自己",
        "public": "public publicly external externally everyone everybody anyone all customer "
        "customers client clients enduser endusers guest guests visitor visitors anonymous "
        "buyer buyers shopper shoppers consumer consumers purchaser 买家 消费者 "
        "unrestricted portal helpcenter helpcentre pkb 公开 公開 公共 公众 对外 對外 外部 外传 "
        "外发 所有人 所有 全部 任何人 不限 无限制 对客 客户 客戶 顾客 访客 游客",
        # Whether it is published
        "live": "published publish live active enabled online released approved current final "
        "stable ga complete completed done verified valid uptodate evergreen production "
        "发布 發布 發佈 发表 上线 上架 启用 生效 有效 正常 通过 已审核",
        "visible": "visible show shown display displayed listed share shared shareable viewable "
        "readable accessible available facing send open "
        "发给 可见 可見 显示 顯示 展示 开放 分享 共享",
        "withdrawn": "hidden hide unlisted unpublished archived deleted removed trash trashed "
        "retired obsolete deprecated disabled inactive offline invisible withdrawn suspended "
        "superseded 隐藏 隱藏 归档 歸檔 存档 删除 下线 下架 停用 禁用 废弃 无效 作废 撤回",
        "draft": "draft wip pending unapproved inreview underreview inprogress scheduled future "
        "草稿 待审核 审核中 待发布",
        "expiry": "expired expires expiry expiration expire validuntil validto unpublish "
        "过期 失效 到期 有效期至",
        # Fields whose value says it
        "audience": "audience audiences visibility access permission permissions privacy "
        "confidentiality classification sensitivity security clearance scope acl sharing who "
        "readers readership distribution exposure 可见范围 可見範圍 可见性 可見性 范围 权限 權限 "
        "受众 对象 面向 密级 访问 谁",
        "status": "status state stage lifecycle workflow publication publishing approval 状态 狀態",
        "groups": "segment segments role roles restriction restrictions password allowed "
        "groups teams viewers canread restrictedto usergroup usergroups 角色 用户组 密码 限制",
        # How the words above combine
        "not": "not non no never dont 不 不要 不可 不能 非 未 勿 禁止 严禁 不得",
        "only": "only require requires required needs exclusive 仅 僅 只 限 专用 专属 需 需要",
        "by": "by",
        "id": "id ids uuid guid key 编号",
        "date": "date time datetime timestamp at on since gmt utc 日期 时间",
        # Names that are about something else, whatever other words they have
        "detail": "url urls link links slug path permalink author authors owner editor "
        "reviewed written assigned assignee maintainer contact home homepage update "
        "editable edit edited created updated modified count counts views hits votes vote "
        "number position order weight rank rating score priority comment "
        "comments ping sticky pinned pin featured promoted popular recommended outdated "
        "translation translations translated locale locales language lang title "
        "description summary excerpt keywords toc contents sidebar nav navigation menu "
        "breadcrumb breadcrumbs header footer banner cover image images thumbnail icon layout "
        "template theme style math mathjax katex mermaid diagram highlight readingtime pagination "
        "pager feedback seo sitemap noindex robots rss social buttons related helpful "
        "search searchable children email source sharebuttons disableshare "
        "attachment attachments statistics hasdraft permissiongroup csp prm inapp "
        "链接 作者 创建 更新 修改 次数 浏览 阅读量 访问量 点击 发布人 发布者 负责人 编辑 "
        "排序 序号 评论 置顶 推荐 热门 精选 语言 "
        "来源 常见问题 标题 摘要 关键词 附件",
        "topic": "tag tags label labels category categories section folder collection topic "
        "topics type kind product products note notes remark remarks name version revision "
        "名称 版本 标签 分类 类别 类型 目录 栏目 备注",
        FILLER: "is be can may for to from in of the and or this do use see view read level mode "
        "flag marked as target intended user users article articles page post doc docs document "
        "content kb meta metadata params fields attributes custom support strictly with "
        "reading web website site "
        "faq procedure procedures process processes policy policies guide guides tools sop "
        "是否 是 为 已 可 可以 的 对 供 给 请 和 及 与 人 人员 用户 使用 查看 阅读 文章 文档 资料 "
        "知识 级别 等级 设置 标记 适用 目标 流程 政策 指南 手册 培训 公司",
    }
)

UNPUBLISHED = {
    *("draft", "unpublished", "not published", "do not publish", "archived", "hidden", "unlisted"),
    *("草稿", "未发布", "已归档", "已下线", "已下架", "隐藏", "已隐藏"),
}
"""Values that say so in any field. Others, such as "offline", may be an article's topic."""
STAFF = {"staff", "agent", "agents", "employee", "employees", "员工", "坐席", "客服"}
CUSTOMERS = {"public", "external", "everyone", "customers", "公开", "对外", "外部", "所有人"}
"""These two name readers in any column. "Team" and "all" may be a plan or a region."""

YES = {"true", "yes", "y", "t", "on", "x", "✓", "✔", "✅", "☑", "√", "checked", "是", "真"}
NO = {"false", "no", "n", "f", "off", "✗", "✘", "❌", "☐", "unchecked", "否", "不", "不是", "假"}
NOTHING = {"", "-", "--", "—", "~", "n/a", "#n/a", "null", "nan", "nat", "\\n", "[]", "{}"}
NONE = {"none", "(none)", "无"}
