//! Codex's tools, under the names that hooks get. Most of those in a namespace have it in front, with nothing between.

use std::sync::LazyLock;

use tenterhook_core::tools::{Role, Tool, ToolMap};

pub static TOOLS: LazyLock<ToolMap> = LazyLock::new(|| {
    let touching = [
        Tool::new("Bash", "Bash"),
        Tool::new("apply_patch", "apply_patch"),
        Tool::new("view_image", "Read").key("path", "file_path").alias(),
        Tool::own("read_mcp_resource").that(Role::Fetches, "uri"),
        Tool::own("multi_env_copy_file").that(Role::Reads, "source_path").that(Role::Writes, "target_path"),
        // A message for a subagent can have an image from a file.
        Tool::own("spawn_agent").that(Role::Reads, "items.path"),
        Tool::own("multi_agent_v1send_input").that(Role::Reads, "items.path"),
    ];
    ToolMap::new(touching.into_iter().chain(TOUCHING_NOTHING.split_whitespace().map(Tool::own)))
});

const TOUCHING_NOTHING: &str = "
    update_plan create_goal get_goal update_goal list_mcp_resources list_mcp_resource_templates list_agent_models
    request_user_input request_user_input_async send_message_to_user_async request_permissions
    new_context get_context_remaining wait_for_environment clockcurr_time clocksleep
    multi_agent_v1close_agent multi_agent_v1resume_agent multi_agent_v1wait_agent
    collaborationspawn_agent collaborationfollowup_task collaborationinterrupt_agent collaborationlist_agents
    collaborationsend_message collaborationwait_agent collaborationcreate_channel collaborationget_channels
    collaborationlist_threads collaborationpost collaborationread_post collaborationread_thread
    collaborationsearch_posts collaborationsubscribe collaborationunsubscribe";
