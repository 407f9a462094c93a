"""Environment variables that several commands read by name."""

ADMIN_URL = "CASEWRIGHT_ADMIN_DATABASE_URL"

PACKS = "CASEWRIGHT_PACKS"

_PROVIDERS = (
    *("ANTHROPIC", "OPENAI", "AZURE_OPENAI", "GEMINI", "GOOGLE", "GROQ", "MISTRAL", "CO", "XAI"),
    *("DEEPSEEK", "OPENROUTER", "CEREBRAS", "FIREWORKS", "TOGETHER", "MOONSHOTAI", "ALIBABA"),
    *("DASHSCOPE", "NEBIUS", "OVHCLOUD", "SAMBANOVA", "CRUSOE", "META", "ZAI", "OLLAMA", "VLLM"),
    *("VERCEL_AI_GATEWAY", "PYDANTIC_AI_GATEWAY"),
)
MODEL_KEYS = (*(f"{name}_API_KEY" for name in _PROVIDERS), "AWS_BEARER_TOKEN_BEDROCK")
"""The providers' usual ones, which only the agent-worker needs."""


def variable_of(setting: str) -> str:
    return f"CASEWRIGHT_{setting.upper()}"
