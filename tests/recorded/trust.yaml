# A Selvage trust file. Exchange it out of band, and compare the hash that
# `selvage trust show` prints.
version: 1
channel: mychannel
genesis: "f05110ed528920d3bc265986e5cb6c6692f94200f145f691e4499513dd747f56"
registry: selvage-registry

# What must be sealed. A rule may also have to_block, msp_ids, algorithms and exempt.
rules:
  - chaincode: asset
    from_block: 6

# Whose keys count. To replace a root, give it a to_block and add the new one.
roots:
  - msp_id: Org1MSP
    from_block: 0
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehAE91mU/B2dt8zqykbj3axLmGEV0zaM0uhvBx
      uiuMbH+CCdqDVxaoKT8Ux6+ZlAxEki+QBHIDMtV2NEH7qS0wiQtbHKoEFqViBtPu
      QdG6DgCSChyjXBb+JfEtFj93T1Q2rmPhjXrcgz310xAN5tr8jl70VtUhdX9TUDum
      Wf9CcQ3Gp+mpN9Y66euOajno0tq1lsBqhnasN1s1f9rW1OQozolq1TSkFRfI/5b5
      ljqrSH+goFhgMgXnaTpCMKW1GMjf+JgnhZaMkKYAT04seSU1VKeZ1jy7/n1psoQC
      KnsoQtNDZisHhpirOEMhaoxxszD1O2BKIJfWD+v82KChMpYBG8HBadK980IFd4y0
      Zbk89puqggNThMpqA7340YgCo2xAVgDVKLiFQvl9wRqH8ZxsXaTb1y672Q9uY6Ih
      XSlHHh/6XuvWqHj7J0nxkA9djv3XvXV7hBpeD9u+OQivTYM/kV+RC6RaPgg3PfJM
      b68IrIeI2jO26IG9VaZvphrlYZssZpQ6fVDh/caFqOHBy1sasr+EZLztqqZmzxe+
      /B+tZKhKlDIW9oKIgQTLgaZGGmfuslRKZkFbFLLK8ATB5cyNKUsdMo1d8bf1dsyO
      hILnvsfw+onD7NZqeznghyM4oUp182B893WxLN6TioKcjjk2c4OuNo3bhTp6mITw
      vrFYngXRPRp8pgHofSXjP40kxolvzJ4Mr2mbDoHcXMT0nROCGrctC9EjV0SMwkzD
      48nzDON9A7vo38gOxO2/8fKwEAq4soiQ55qpgkUwoYxBXISRYP9eG4/DwyelABk9
      vQ9eT0cEu91EUuW+IDcj0PwJ4WSM3jy9IEW6iIeCX2bsj6tGK2wvXzO5nH19xOhN
      TS93GRhrnRN/cTRqQrPaW+PPnUROFXOWeMIXu6jah4wXCRi0YO1mEOYKHhs5lv3I
      K7UaZV0Kwa941TIIIpCUrA6wv3kQUAspoJmi+kHcxo5BuYVUEX66pfVgtSD7Q/x9
      hj601BSR9eRGoesJZ97TIQqKYIoUFLB3MTF7YB0Qul3zbNUGbJ80GZ5gz1hiyzh1
      F06hIJBH65on00VDWXEMI8stDSAv+RgGk7PO1k3+DxCNdxPAaLJbwd21w9Xt69Vp
      Tm6EfKMvnqQ662JgUCQGON5+R4Pr+NEyGo5RozIGydz+5/WhHw/J6rJI+kqVVO3g
      5wTPe0ZLrmORapIv+QJuPhQgKHP7tTLoABpPrpi9Fb0iG8q4Tx+Rn3Zmls2iStBV
      4MbJK+v7+HfNkVFYYLJOTwlsDBHf9gyNXQBq7gwWclWB8TiXNgE91019L2MCxuoB
      EKVgS9ynVL7i7ystxKFD71pIobXs4bsVQ0McDUv1hRfLG/kOtH6LJhBEH7ZiPIQZ
      kpAr/qSVQ7ZmbpsJjOMP1YRMivyZCs/KLSXxGE6hBePt44ybywXuSCw3ktampi9m
      EHLo+qNSvzP+rlW2XnLwzRjsU99YgtbgB2toiBT6AYWZPz8aASDWG7ToZ6nrCx8a
      /IGv/nlXhmMgzaiOvODk3g9NcgHGLYp4WeDQfiXlbOyWG0rpD9SgPMSnlQ+QIxeN
      XzWXY1eb2vYNl0SuyyVdFKMrrhEpXwHSCV30MO3uYkXniSfYbs0Vn85lY5Ybt5YB
      QLR5JUVQYebnv+brXbBelWbnW9KDWdB1ymoqbo4Cfk+uicsldYaJn7LthlJHm2Ng
      Vvawb0MVNpZGxhSY35JarXYOuiRoelvFKLoitcx3O7BXqkvhElWflbwrUviBSCHE
      1w1vS8SsPoznjiNj4M4C1SLuaZ2UfDvV8calEzidAiGYz0Tb0TxfOo279U1/Mnuh
      nbJuqhgS3a0oJtQOwABWWQT9MfdxyLIkQy3YXNS6X1dQ7ld1XVmxerWMmW79q0VB
      bFz685hqZVE5Rn/YjaIgEyVt8nRoKw7XE+51Q74mxxrfkmldM7S0P1LyvPXcYB/F
      kB/y03+NsB1YE69I3Sb6okyeUd1NKaJdRj4QV9XZIuUkz0/DHlkMCCMsLuAfKZJR
      EmOpVeEy2v3gUPNuhx4wGg+39n+uIMAqBP4TYAUSnG01rkV/Z7qe8ppNaJ8+HN9u
      UDevpLneinLK4y1ipnuVyClh5ON6AQ+X5hHev6atfI3eFAoqWOEdA87pKhBb07Zn
      CHeQXsSPFUmMwbL1jnWyFhyCboza7agxmfa+e7PEcQbh3BwX6qr9tx7zhnhgrzM5
      PhMs8UMHpjtTzDp5FXZMaAW0OOEq5vsVV9Y1XzFpS5Ih7qYIuB3Ed45LW6YItyv7
      fX63USBYZnX5rgazihZyu/tZk/JMo0OsPsgXukmcBhmf33BuQu1DIqBkBZ7IrN2K
      UJybXDf8b6cgLviYLg8eTRyfEbPneTVpkucmNCT78KVIZGSc/sVUjW4M1JsXtDb7
      nGTzfSb+lDgDJZPNiuQn9HjVezkcjlMp2+qCmMg+oH/WUSrb6uj3UzlctIQZkeKo
      VLpVnN/BLGeSbUsWVjpky0GEz0wcSgIl46GISw8GTHIFS6/sWzeIaCG0RkKL/8Z9
      mceDVDOGjkeAha/ncZSznvLVXVxvcK+TwhRhG/d+7c68eOz9PHbAL+puqpPp9GRP
      U91oO2ZT
      -----END PUBLIC KEY-----
  - msp_id: Org2MSP
    from_block: 0
    public_key: |
      -----BEGIN PUBLIC KEY-----
      MIIHsjALBglghkgBZQMEAxIDggehAPfnSXihZkcKpB/DXJ7yBXIcVdlMh137+yTb
      cIPbBZnfidMAEZWwyDatGrxxhxgGSC8Y66PX40iqE70XxzZ347pzMAHlceBXsIIM
      stKWkbnbRqBwqAx3Pt0Bzrrbj3BWGpKprb+KDqq1cucGBAiRegpDQsrp9YYk58EK
      JNFzsRFHJLmIu6jitA08eF3+vga0ojJxDxyamWSAOmLvAiSwvGQrozN7z1twtMUN
      xho+kHe0hSVLeuPaHoAkihYdUxromEFqdJAQeRg+J+hKN7FVUjlKDUirDKNvhzpA
      4M+ZwbO3w3QhW9ycwI4Qsc3X+eNim0HDkE29HcG6C4no140nVDGW7GLfPHsPVmI3
      M/ek/MpcxRtYJgl2YKE0y0iCmnr2LImvwiE4teoBWwk4peDUQF5BSVceSbkCxO+r
      trFxabtPbmWM88ljgajL6eRy3ORbwldWQUCgsH3iLh7/31XSKMJ9mNB4TXlq0XMe
      5xYTX5WiRUyotB6kf5gfFLneXJCFaGsLmZBVoMVv9AMciv4OzziuL+eBH/DmZ8k3
      AN0hot1XbFQuUR9UzjA4cZE6q+W6YHKE7fRicLjUY/jm5rtKpsDSm0oDNRM8skq2
      1qzUbMSm9No0hvU1DZUDXaTQOrKr32OclV4rjVfLpDDS9SYJ8GN7MmrV8k89UhDg
      3eu2WYd8AeNOODK7hES/gu7z6ooOHB8OJFTox4QJYQwBxX3Ph7QG5n6BB/vvb3DX
      kk6mUHbUMf6BaGoOBwC5LDd7TpFYV3ALNJHn76stcEEmHN7d7fZei12+WVA5Wxz/
      rGhdJ/EEpRA7aUUGcogHmIq3z5j6DCE4sFMib9P77jP6TGgKH5fJslSGFjBs7z57
      it7y4k9D56yGyWrs2kCwTSXWNeP77RHl5M4pJC8Bffd8k7lJukGWdW1CNxUqUVSa
      Dc9vntfh8vnfFfBpm4ee9Y31MUp7neULBq4xAwuJRmI7zekPFj2VZYviPP+VwG4m
      M2weTGgt0eA1/0K679PitkxfpPe5nC9wmj5/Ho328quttV0f3RRmcYw5a3X3w8A9
      q5XrkE0jaG3fZIsNXbuDrXk8tkG/jHt/z+GJ5PSlwhTIkh3CideZTsyO9aaHUAZf
      THlkf12UatzNpHBB/rBI906/VyYWe6ODFD09ENSaSoU2UfdqpQcHgESEJ4Y7wEjb
      wW8Vk7kH38M7hT9SvgcrSHZS3l07qkfx5ggKUuF2PgrWGAw+aP6cEhE9vVnxoLDX
      ENRBMB/TT/TEpfWw5zT7l+jDxuBQNVCMXfFVU9axCmz217w3kaSIkUJliHu+yDyj
      lbjUccE6T5d1G7ZU9kehwXotresUZ5tkSlwBHC1JftMsJGWQ4HhXC3gD7x3Vmq0J
      4pYOPqLBtu+aybaNULLO1uZGOV9jtrOR85mSpLihCJd33qhICdRBHtkRKTB0Kcs4
      F8DYKDEhPVs6FzPVankdnY/rdQ/F7SfG17lwCDsEH0QEBw3BXiX4NcagZgX7VIuU
      uN/HS1qMs+qfVXwpp/8ZWyF2v4hgdXm152VGPkE5PBLqhpZzMqqdlEqfMZR6mueb
      wnTRX7RwqKiGMcD8NbgZThjniVItgfktexQ4yQyQgeS0KAxmgsayoDvX32/avHiV
      5nq0GzXK9F8h6QgooouphMB/pa3Y/2myPlCmacYvoBb1ZYTk0thjbDVwmMbCQNs4
      qdNfwCZIm2WdlXOtOSAZ6RE5m0mXPLORytVb12IKYiua7zjHhj76ou/PPLxC5S6O
      gxBixexhLzvagf9eDzDf3PoYJYNon/n2xg0LKnrKIMhRjOL6/tTmyQP4UwZvPbgY
      pyMIv8cIiWoO0jO4VDSI/vTumVRzQt+aLPmW9oHcY0XOLNse+Do5PK1ZRu208K63
      PtvukwaCClx7BoVbHdbe8O2wJZgGbTAnU/xglzOiBt5ozwRhq6P1TFKqGyA/1HXD
      Ve3gcb0Mv11qL9CZq6n7T0oR2/ZjJPH6MBdtphKhEXPhXr9+6osoSeF6dXKf1IV2
      cqzjD8elNhivUGGuIQJBEBrb3pKUc6zC5xq481LXlyF0pj2W+zaeWdguKjr0ys9D
      h7p7seinXca1w250dXjUWW5nT5OXpmUskcrTznpKPAMiOCVLhqwQmPJ1vBiFiTsI
      T2hvAGgEnrJahJXi9cY2tZMO12t3EUQE4AMPFUeFhYF/dIustTY0FgEL3Fhoqf2z
      ZDlOvfdMapNpxVNQfPb7Zce+QVh60FwzohVeQfqREo2CmCSxQ5sCHDOhGCML9q91
      KOY+94plCZEeHicEqjRQQon0kEGevgDK1jUvr+/oNzTEk+M7wIILbpvO9KavTOjb
      ORYJ0gzREKgyq6pn/4uclQ+VR/P69NlmhruxwRRg2Enkzs7WlBCAu+Xjuprx4alY
      tRglc63ahOp+KYcbNKLrIzSjyK9WqyPmjvDt8elmXGZLMNzQLe6AIT/e2mMzB0dv
      Dqw/zffv2aTtwxTsjz/bKPnUnzWvAd+niQawjzxQVL/mgomjVwrLbaJYkt2WV+d6
      ifoJi/q/LWG/Ts9kH8H3hxaLGm4ipLy99MqP5w0FLaynBtF8w2wflycDwUx+sk97
      3rrdw1or
      -----END PUBLIC KEY-----
