from pydantic import BaseModel


class RecommendSettings(BaseModel):
    pass
