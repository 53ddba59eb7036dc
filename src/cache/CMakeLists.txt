# Only a release links libcurl. Other builds load the system's when they first need it.
if(SMELT_TARGET)
  set(curl libcurl)
endif()
smelt_layer(NATIVE_PACKAGES ${curl} ALONE native/http_client.cpp)
