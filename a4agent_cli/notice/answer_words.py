"""The words for answering, in English and Chinese: buttons, instructions and hints."""

ANSWER_WORDS = {
    # Buttons
    "approve": ("Approve", "批准"),
    "always": ("Always Approve", "始终批准"),
    "deny": ("Deny", "拒绝"),
    "submit": ("Done", "完成"),
    "for_session": ("Approve for session", "本会话批准"),
    "skip": ("Skip", "跳过"),
    "more": ("More", "更多"),
    "go_ahead": ("Go ahead", "请继续"),
    "status": ("Status", "状态"),
    "refresh": ("Refresh", "刷新"),
    # Instructions
    "accepts_edits": (
        "Approve for session also accepts all edits in this session.",
        "“本会话批准”还将接受本会话中的所有编辑。",
    ),
    "test_title": ("Test", "测试"),
    "test_text": ("Tap either button. Nothing will run.", "点任一按钮即可，不会执行任何操作。"),
    "too_long": (
        "This can't be shown in full here, so only the terminal can approve it.",
        "内容无法在此完整显示，只能在终端批准。",
    ),
    "come_back": ("Come back to the computer to answer.", "请回到电脑前作答。"),
    "come_back_late": (
        "Come back to the computer to answer, unless you already have.",
        "如尚未作答，请回到电脑前。",
    ),
    "pick_several": ("Tap each option you want, then Done.", "点选所需的每个选项，再点“完成”。"),
    "type_answer": ("Type your answer in this topic.", "请在此主题中输入回答。"),
    "expired": ("No answer came in time; the terminal has taken over.", "未及时作答，已交回终端。"),
    "expired_for_good": ("No answer came in time.", "未及时作答。"),
    "prompt_is_hidden": ("Any input brings the prompt back", "任意输入即可恢复终端提示"),
    # Hints
    "tap_to_approve": (
        "Typed text never approves. Tap Approve, or type a reason to deny.",
        "输入文字不会批准。请点“批准”，或输入理由以拒绝。",
    ),
    "tap_an_option": (
        "That could mean more than one option. Tap the one you want.",
        "含义不唯一，请点选所需选项。",
    ),
    "pick_first": ("Tap at least one option before Done.", "请先点选至少一个选项。"),
    "gone": (
        "Not delivered: {code} is not waiting for an answer.",
        "未送达：{code} 并未等待作答。",
    ),
    "nobody": ("Not delivered: nothing is waiting for an answer.", "未送达：当前没有等待作答的内容。"),
    "no_text": ("Not delivered: type your answer after the code.", "未送达：请在代码后输入内容。"),
    "attachment": ("Not delivered: send text of under 4000 bytes.", "未送达：请发送 4000 字节以内的文字。"),
    "replies_off": (
        "Not delivered: replies are off. To allow them, run: a4agent config set reply.enabled true",
        "未送达：回复功能未开启。开启方法：a4agent config set reply.enabled true",
    ),
    "too_early": (
        "Not delivered: it was sent before replies were switched on.",
        "未送达：发送时回复功能尚未开启。",
    ),
    "too_old": (
        "Not delivered: the session could not take it within ten minutes.",
        "未送达：会话未能在十分钟内接收。",
    ),
    "no_daemon": (
        "Not delivered: replies need `a4agent daemon start`.",
        "未送达：请先运行 `a4agent daemon start`。",
    ),
    "queued": (
        "Queued: the agent gets it when its turn ends. If that turn is interrupted, it waits for the next.",
        "已排队：本轮结束后送达。若本轮被中断，则等到下一轮结束后。",
    ),
    "undelivered": ("Not delivered: {why}", "未送达：{why}"),
    "daemon_stopped": ("The daemon was stopped in the middle of that turn.", "守护进程在该轮进行中被停止。"),
    "earlier_question": (
        "Not delivered: that question has been answered already.",
        "未送达：该问题已作答。",
    ),
    "does_not_fit": ("That is not what the form asks for. Try again.", "内容不符合表单要求，请重试。"),
    "not_offered": ("This request does not offer that answer.", "此请求不提供该选项。"),
    "too_late": ("It is too late for that button.", "该按钮已失效。"),
    "which": ('Which one is "{text}" for?', "“{text}”要发给哪一个？"),
    # Commands
    "help_text": (
        "status: list the sessions\n"
        "stop: end the turn\n"
        "more: send what was cut\n"
        "help: this list\n"
        "Start with a code, as in Q87 stop, to name a request or session. Other text answers or replies.",
        "状态：列出会话\n停止：结束当前一轮\n更多：发送被截断的内容\n帮助：显示本列表\n"
        "以代码开头（如 Q87 停止）可指定请求或会话。其他文字作为回答或回复。",
    ),
    "state_working": ("working", "进行中"),
    "state_waiting": ("waiting", "等待中"),
    "state_done": ("done", "已完成"),
    "state_failed": ("failed", "失败"),
    "no_sessions": ("No session is open.", "当前没有打开的会话。"),
    "more_sessions": ("… and {count} more", "… 另有 {count} 个"),
    "which_to_stop": ("Which one should stop?", "要停止哪一个？"),
    "stopped": ("Stopped {code}: {title}", "已停止 {code}：{title}"),
    "stopping": ("{code} stops after its current step: {title}", "{code} 将在当前步骤结束后停止：{title}"),
    "not_working": (
        "{code} is not working, so there was nothing to stop: {title}",
        "{code} 并未在运行，无需停止：{title}",
    ),
    "not_stopped": ("Could not stop {code} ({title}): {why}", "无法停止 {code}（{title}）：{why}"),
    "nothing_working": (
        "No session is working, so there is nothing to stop.",
        "没有正在运行的会话，无需停止。",
    ),
    "nothing_more": ("There is nothing more to show.", "没有更多内容。"),
    "in_the_file": ("The whole text is in the file.", "完整内容见附件。"),
    # The quota
    "quota_low": (
        "Only {left} of today's messages are left. Until {time} they are kept for requests, "
        "so endings stay off the phone.",
        "今日仅剩 {left} 条消息。{time} 之前将留给请求使用，不再推送结束通知。",
    ),
    "quota_spent": (
        "Today's messages are used up until {time}, so no button would work. Come back to the computer.",
        "今日消息额度已用完（{time} 恢复），按钮无法使用。请回到电脑前。",
    ),
    "quota_title": ("Few pushes left today", "今日推送额度将尽"),
    "quota": ("Endings stay off the phone until {time}", "{time} 之前不再推送结束通知"),
}
